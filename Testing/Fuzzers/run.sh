#!/bin/bash
# Runs every reader under AddressSanitizer and UndefinedBehaviorSanitizer on the tests' files, whole, cut and changed,
# and then has libFuzzer go on from them for SECONDS. Needs the build folder that Testing/run.sh makes. Any failing
# input stays in build/fuzz.
set -euo pipefail
seconds=${1:?Usage: $0 SECONDS [SEED]}
[[ -z ${CLREG_TEST_DATA:-} ]] || CLREG_TEST_DATA=$(realpath -m "$CLREG_TEST_DATA")
cd "$(dirname "$0")/../.."
Testing/dependencies.sh sanitizers

includes=()
for folder in Kernels/*/ Modules/{IO,*/include} /usr/include/{eigen3,hdf5/serial,stb,openjpeg-*}; do
  includes+=("-I$folder")
done
fuzz=$PWD/build/fuzz
mkdir -p "$fuzz/corpus"
printf "#include \"$PWD/%s\"\n" Modules/IO/*/*.cxx Testing/Fuzzers/*.cxx >"$fuzz/all.cxx"
clang++-22 -std=c++17 -w -gline-tables-only -fsanitize=fuzzer,address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -DCL_TARGET_OPENCL_VERSION=120 -DCLREG_VERSION='"0"' \
  "${includes[@]}" "$fuzz/all.cxx" \
  -Lbuild/lib -Wl,-rpath,"$PWD/build/lib" -lCLRegistrationCore -l{z,jpeg,png,tiff,csv,pugixml,teem,hdf5_serial,openjp2} \
  -l{dcmjpeg,dcmjpls,dcmiod,dcmdata,oflog,ofstd} -o "$fuzz/fuzzer"

further=-runs=0
((seconds == 0)) || further="-max_total_time=$seconds -max_len=20000 $fuzz/corpus"
# The libraries of DICOM and NRRD leak where they refuse a file.
ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:external_symbolizer_path=/usr/bin/addr2line \
  CLREG_TEST_FUZZER="$fuzz/fuzzer -seed=${2:-1} -timeout=20 -rss_limit_mb=8000 -verbosity=0 -print_final_stats=1 \
  -artifact_prefix=$fuzz/ $further" \
  PYTHONPATH=build/python build/venv/bin/python -B -m pytest -s -k under_the_sanitizers Testing/Python/test_damage.py
