#!/bin/bash
# Runs the tests that Testing/run.sh built on other OpenCL runtimes, neither of which needs a GPU. Intel's comes from
# conda-forge, and needs micromamba. Arguments that begin with --gtest choose among the C++ tests, and others go to pytest.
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
  changes=(--set-interpreter "$libraries/ld-linux-x86-64.so.2" --add-needed libm.so.6 --add-needed libstdc++.so.6)
  export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe
else
  [[ -d $root/conda-meta ]] || micromamba create --quiet --yes --prefix "$root" --channel conda-forge intel-opencl-rt
  changes=(--add-needed "$root/lib/libstdc++.so.6")
  export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors
fi

# Each runtime needs newer system libraries, which copies of our programs get, and other programs do not.
mkdir -p "$root/programs/bin"
ln -sfn "$PWD/build/lib" "$root/programs/lib" # For the plugin.
adapt() {
  patchelf "${changes[@]}" --output "$2" "$1"
  patchelf --force-rpath --set-rpath "${libraries:+$libraries:}$(patchelf --print-rpath "$1")" "$2"
}
for program in clreg CLRegistrationTests CLRegistrationSuite CLRegistrationUnchangedProgram; do
  adapt "build/bin/$program" "$root/programs/bin/$program"
done
adapt build/venv/bin/python "build/venv/bin/python-$1"

"$root/programs/bin/clreg" devices | grep -i "$1"
if [[ ${2:---gtest} == --gtest* ]]; then
  "$root/programs/bin/CLRegistrationTests" --gtest_brief=1 "${@:2}"
fi
if [[ ${2:-} != --gtest* ]]; then
  PYTHONPATH=$PWD/build/python CLREG_TEST_COMMAND=$root/programs/bin/clreg "build/venv/bin/python-$1" -B -m pytest "${@:2}"
fi
