#!/bin/bash
# Installs BUILD_FOLDER, moves the prefix, then runs its clreg and builds the project of docs/reference/cpp.md from the page's text.
set -euo pipefail
build=$1
page=$(realpath "$(dirname "$0")/../../docs/reference/cpp.md")
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
unset LD_LIBRARY_PATH
cd

cmake --install "$build" --prefix installed
mv installed .local
.local/bin/clreg devices
if ldd .local/bin/clreg | grep -F "$build"; then
  echo "The installed clreg loads libraries from the build folder." >&2
  exit 1
fi

first_block() { awk -v language="$1" '/^```/ { if (inside) exit; inside = $0 == "```" language; next } inside' "$page"; }
first_block cmake >CMakeLists.txt
first_block cpp >align.cxx
head=/usr/share/mricron/templates/ch2bet.nii.gz
.local/bin/clreg crop-resize $head --box 0 0 0 1 1 1 --size 40 48 40 -o fixed.nii.gz
.local/bin/clreg crop-resize $head --box 0.05 0 0.05 1 0.95 1 --size 40 48 40 -o moving.nii.gz
bash -e <(first_block sh)
test -s warped.nii.gz
