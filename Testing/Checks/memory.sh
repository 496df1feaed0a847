#!/bin/bash
# Runs tests on a core built with AddressSanitizer and UndefinedBehaviorSanitizer, then every kernel under Oclgrind.
# Needs the build folder that Testing/run.sh makes.
set -euo pipefail
cd "$(dirname "$0")/../.."
Testing/dependencies.sh sanitizers

# Clang's checks take half the time of GCC's.
sanitizers='-fsanitize=address,undefined,vptr -fno-sanitize-recover=all -shared-libsan'
CXX=clang++-22 CMAKE_GENERATOR=Ninja cmake -S . -B build/checked -DBUILD_TESTING=OFF -DCLREG_BUILD_TOOL=OFF \
  -DCMAKE_BUILD_TYPE=Checked -DCMAKE_CXX_FLAGS_CHECKED="-O1 -w -DCLREG_CHECKED $sanitizers" >/dev/null
cmake --build build/checked --target CLRegistrationCore --parallel "$(nproc)" >/dev/null
[[ ${1:-} != --build-only ]] || exit 0

# Loaded first, this core stands in for the ordinary one.
core=$PWD/build/checked/lib/libCLRegistrationCore.so
export POCL_WORK_GROUP_SPECIALIZATION=0
export LSAN_OPTIONS=suppressions=$PWD/Testing/Checks/leaks.txt:print_suppressions=0
export ASAN_OPTIONS=external_symbolizer_path=/usr/bin/addr2line

on_cpu='*/cpu:-*Regression*:*Command*:*Plugin*:*HardCases*:*Choices*:*V4*:*Memory*:*Large*:*Threads.Of*'
on_device='Fault.*:*DeviceChain*/opencl:SmallDevice.GivesTheSameBitsInPieces'
run() {
  LD_PRELOAD=$(clang++-22 -print-file-name="libclang_rt.asan-$(uname -m).so"):$core \
    build/bin/CLRegistrationTests --gtest_brief=1 --gtest_filter="$1" >"$2" 2>&1 || { cat "$2" && false; }
  tail -n 2 "$2"
}

# Oclgrind exits with 0 whatever it finds, and cannot run all that its compiler makes by inlining or at -O2.
simulate() {
  local log=$PWD/build/checked/oclgrind.log
  # These two files alone give it small buffers of exact size; the sanitizers would slow it by half.
  local buffers=$PWD/build/checked/buffers.so
  c++ -std=c++17 -O1 -shared -fPIC -DCLREG_CHECKED -DCL_TARGET_OPENCL_VERSION=120 -IKernels/Common \
    -IModules/Compute/include Modules/Compute/src/{Pool,Staging}.cxx -o "$buffers"
  export CLREG_CACHE_DIR=$PWD/build/checked/programs # Its keys leave out the simulator's own options.
  rm -rf "$log" "$CLREG_CACHE_DIR"
  oclgrind --check-api --data-races --uniform-writes --log "$log" \
    --build-options '-Dalways_inline=noinline -fno-inline -O1' \
    bash -c "LD_PRELOAD=$buffers:\$LD_PRELOAD exec \"\$@\"" - \
    build/bin/CLRegistrationTests --gtest_brief=1 --gtest_filter='Kernels.*'
  [[ ! -s $log ]] || { head -n 100 "$log" && false; }
}
run "$on_cpu" build/checked/cpu.log &
run "$on_device" build/checked/device.log
simulate
wait $!
