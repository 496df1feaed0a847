#!/bin/bash
# Runs the test program that Testing/run.sh built on other OpenCL runtimes, neither of which needs a GPU.
# Intel's comes from conda-forge, and needs micromamba. Further arguments go to the program, such as --gtest_filter.
set -euo pipefail
if [[ ! ${1:-} =~ ^(rusticl|intel)$ ]]; then
  echo "Usage: $0 rusticl|intel [ARGUMENT...]" >&2
  exit 2
fi
[[ -z ${CLREG_TEST_DATA:-} ]] || CLREG_TEST_DATA=$(realpath -m "$CLREG_TEST_DATA")
cd "$(dirname "$0")/../.."
Testing/dependencies.sh runtimes
root=$PWD/build/runtimes/$1

if [[ $1 == rusticl ]]; then
  Testing/Compatibility/unpack.sh "$root" trixie amd64 mesa-opencl-icd
  ln -sfn llvm-19/lib "$root/usr/lib/lib" # Where Mesa looks for Clang's headers.
  libraries=$root/usr/lib/x86_64-linux-gnu
  changes=(--set-interpreter "$libraries/ld-linux-x86-64.so.2")
  export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe
else
  [[ -d $root/conda-meta ]] || micromamba create --quiet --yes --prefix "$root" --channel conda-forge intel-opencl-rt
  changes=(--replace-needed libstdc++.so.6 "$root/lib/libstdc++.so.6")
  export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors
fi

# Each runtime needs newer system libraries, which copies of our programs get, and other programs do not.
mkdir -p "$root/programs/bin"
ln -sfn "$PWD/build/lib" "$root/programs/lib" # For the plugin.
for program in clreg CLRegistrationTests CLRegistrationSuite CLRegistrationUnchangedProgram; do
  patchelf "${changes[@]}" --output "$root/programs/bin/$program" "build/bin/$program"
  patchelf --force-rpath --set-rpath "${libraries:+$libraries:}$PWD/build/lib" "$root/programs/bin/$program"
done
"$root/programs/bin/clreg" devices | grep -i "$1"
"$root/programs/bin/CLRegistrationTests" --gtest_brief=1 "${@:2}"
