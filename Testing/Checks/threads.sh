#!/bin/bash
# Runs the tests of threads under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$0")/../.."
Testing/dependencies.sh build test sanitizers

CC=clang-22 CXX=clang++-22 cmake -S . -B build/threads -DCMAKE_BUILD_TYPE=Checked \
  -DCMAKE_CXX_FLAGS_CHECKED="-O1 -g -fsanitize=thread"
cmake --build build/threads --target CLRegistrationThreadTests --parallel "$(nproc)"
POCL_WORK_GROUP_SPECIALIZATION=0 TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
  build/threads/bin/CLRegistrationThreadTests --gtest_filter='*Threads.R*:*Checkpoints*'
