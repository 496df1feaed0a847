#!/bin/bash
# Fuzzes one of the module's own parsers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
# Needs the build folder that Testing/run.sh makes. The corpus and any failing input stay in build/fuzz.
set -euo pipefail
declare -A sources=(
  [Points]="Files/NumberTable Points/PointFormats Points/PointList"
  [Elastix]="Elastix/ElastixFile Elastix/ElastixKeys Elastix/ElastixParameters Elastix/ElastixTransformReader
             Files/NumberTable"
  [Dicom]="Dicom/DicomStructure"
)
if (($# < 2)) || [[ ! -v sources[$1] ]]; then
  echo "Usage: $0 Points|Elastix|Dicom SECONDS [FOLDER_OF_MORE_SEEDS...]" >&2
  exit 2
fi
root=$(realpath "$(dirname "$0")/../..")
"$root/Testing/dependencies.sh" sanitizers

arguments=("$root/Testing/Fuzzers/$1Fuzzer.cxx")
for source in ${sources[$1]} Files/Paths; do
  arguments+=("$root/Modules/IO/$source.cxx")
done
for folder in "$root"/Kernels/*/ "$root"/Modules/{IO,*/include}; do
  arguments+=("-I$folder")
done
seeds=("$root/Testing/Fuzzers/Seeds/$1")
for folder in "${@:3}"; do
  seeds+=("$(realpath "$folder")")
done

mkdir -p "$root/build/fuzz/$1/corpus"
cd "$root/build/fuzz/$1"
clang++ -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all \
  "${arguments[@]}" -L"$root/build/lib" -Wl,-rpath,"$root/build/lib" -lCLRegistrationCore -o fuzzer
./fuzzer -max_total_time="$2" -max_len=4096 -timeout=3 -print_final_stats=1 corpus "${seeds[@]}"
