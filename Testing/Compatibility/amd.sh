#!/bin/bash
# Compiles every kernel to machine code for AMD's GPUs, with each set of options that the test of all kernels uses.
# Needs the build folder that Testing/run.sh makes.
set -euo pipefail
cd "$(dirname "$0")/../.."
Testing/dependencies.sh amd
work=$PWD/build/amd
rm -rf "$work"
mkdir -p "$work"

CLREG_TEST_PROGRAMS=$work CLREG_CACHE_DIR=$work/cache POCL_WORK_GROUP_SPECIALIZATION=0 \
  build/bin/CLRegistrationTests --gtest_brief=1 --gtest_filter='Kernels.*'
for target in gfx906 gfx1030; do # Waves of 64 and of 32.
  for options in "$work"/*.options; do
    clang-15 -x cl -target amdgcn-amd-amdhsa -mcpu=$target -O2 -S -D__OPENCL_VERSION__=120 \
      "@$options" "${options%.options}.cl" -o /dev/null \
      --rocm-device-lib-path="$(dirname "$(dpkg -L rocm-device-libs | grep '/opencl.bc$')")"
  done
done
echo "$(find "$work" -name '*.options' | wc -l) programs compiled for each target."
