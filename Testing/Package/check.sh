#!/bin/bash
# Installs BUILD_FOLDER, moves the prefix, then runs its clreg and builds an example against its CMake package.
set -euo pipefail
build=$1
examples=$(dirname "$0")/../../Examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset LD_LIBRARY_PATH

cmake --install "$build" --prefix "$scratch/installed"
mv "$scratch/installed" "$scratch/moved"
"$scratch/moved/bin/clreg" devices
if ldd "$scratch/moved/bin/clreg" | grep -F "$build"; then
  echo "The installed clreg loads libraries from the build folder." >&2
  exit 1
fi

cmake -S "$examples" -B "$scratch/outside" -DCMAKE_PREFIX_PATH="$scratch/moved"
cmake --build "$scratch/outside" --target RotateImage
ctest --test-dir "$scratch/outside" --tests-regex RotateImage --output-on-failure
