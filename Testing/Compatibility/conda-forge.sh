#!/bin/bash
# Builds and tests against conda-forge's ITK 5.4, then runs that channel's ANTs and SimpleITK under the plugin.
# Needs micromamba. A plugin that Testing/run.sh built for another ITK is checked to decline those programs.
set -euo pipefail
if (($# != 1)); then
  echo "Usage: $0 WORK_FOLDER" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/../..")
work=$(realpath -m "$1")
prefix=$work/env

[[ -d $prefix ]] || micromamba create --yes --prefix "$prefix" --channel conda-forge libitk-devel=5.4 ants simpleitk numpy
export CMAKE_PREFIX_PATH=$prefix LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors} # The channel's OpenCL loader looks only in its prefix.
cmake -S "$checkout" -B "$work/build" -DCLREG_WARNINGS_AS_ERRORS=ON
cmake --build "$work/build" --parallel "$(nproc)"
ctest --test-dir "$work/build" --parallel "$(nproc)" --output-on-failure --no-tests=error

foreign=()
for folder in "$checkout"/build/lib/CLRegistration/itk-*; do
  [[ ! -d $folder || $folder == */itk-5.4 ]] || foreign=(--foreign-plugin "$folder")
done
PATH=$prefix/bin:$PATH python "$checkout/Testing/Compatibility/hosts.py" "$work/build/lib/CLRegistration/itk-5.4" \
  "${foreign[@]}"
