#!/bin/bash
# Builds the committed main branch as a remote module of a copy of ITK's source, and runs its tests in that tree.
set -euo pipefail
if (($# < 2)); then
  echo "Usage: $0 ITK_SOURCE WORK_FOLDER [CMAKE_OPTION...]" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/../..")
work=$(realpath -m "$2")

mkdir -p "$work"
[[ -d $work/source ]] || cp -a "$1" "$work/source"
remote=$work/source/Modules/Remote
ln -sf "$checkout/CLRegistration.remote.cmake" "$remote"
[[ ! -d $remote/CLRegistration ]] || git -C "$remote/CLRegistration" pull --quiet --ff-only origin main

cmake -S "$work/source" -B "$work/build" -DModule_CLRegistration=ON -DBUILD_TESTING=ON -DBUILD_SHARED_LIBS=ON \
  -DITK_BUILD_DEFAULT_MODULES=OFF -DITKGroup_Core=OFF -DITK_USE_KWSTYLE=OFF -DITK_USE_CLANG_FORMAT=OFF \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 "${@:3}"
cmake --build "$work/build" --parallel "$(nproc)" --target CLRegistrationTests CLRegistrationBenchmarks
ctest --test-dir "$work/build" --label-regex CLRegistration --parallel "$(nproc)" --output-on-failure --no-tests=error
