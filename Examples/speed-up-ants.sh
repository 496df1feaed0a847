#!/bin/bash
# Builds the plugin for the ITK of a conda environment, and installs it there, where `clreg run` finds it.
#
#   speed-up-ants.sh ENVIRONMENT_FOLDER [CMAKE_OPTION...]
#
# The environment needs conda-forge's libitk-devel beside ANTs or SimpleITK.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if (($# < 1)) || ! compgen -G "$1/lib/cmake/ITK-*" >/dev/null; then
  echo "Usage: $0 ENVIRONMENT_FOLDER, of a conda environment with libitk-devel" >&2
  exit 2
fi
prefix=$(realpath "$1")
build=$root/build/for-$(basename "$prefix")

"$root/Testing/dependencies.sh" build
CMAKE_PREFIX_PATH=$prefix LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" \
  cmake -S "$root" -B "$build" -DBUILD_TESTING=OFF -DCLREG_BUILD_TOOL=OFF "${@:2}"
cmake --build "$build" --parallel "$(nproc)"
cmake --install "$build" --prefix "$prefix"
