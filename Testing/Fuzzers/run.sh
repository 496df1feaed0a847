#!/bin/bash
# Fuzzes the module's own readers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer, from the tests'
# files. Needs the build folder that Testing/run.sh makes. Any failing input stays in build/fuzz.
set -euo pipefail
seconds=${1:?Usage: $0 SECONDS [SEED]}
cd "$(dirname "$0")/../.."
Testing/dependencies.sh sanitizers

includes=()
for folder in Kernels/*/ Modules/{IO,*/include} /usr/include/{eigen3,ITK-*}; do
  includes+=("-I$folder")
done
mkdir -p build/fuzz/corpus
for source in Modules/IO/[!I]*/*.cxx Modules/IO/Images/*.cxx Modules/IO/ITK/Base64.cxx Testing/Fuzzers/*.cxx; do
  echo "#include \"$PWD/$source\""
done >build/fuzz/all.cxx
clang++-22 -std=c++17 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -DCL_TARGET_OPENCL_VERSION=120 "${includes[@]}" build/fuzz/all.cxx \
  -Lbuild/lib -Wl,-rpath,"$PWD/build/lib" -lCLRegistrationCore /usr/lib/libitksys-*.so -lz -ljpeg -lcsv -lpugixml \
  -o build/fuzz/fuzzer

fuzz=$PWD/build/fuzz
CLREG_TEST_FUZZER="$fuzz/fuzzer -seed=${2:-1} -max_total_time=$seconds -timeout=20 -rss_limit_mb=8000 \
  -print_final_stats=1 -artifact_prefix=$fuzz/ $fuzz/corpus" \
  PYTHONPATH=build/python build/venv/bin/python -B -m pytest -s -k under_the_sanitizers Testing/Python/test_damage.py
