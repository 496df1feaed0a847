#!/bin/bash
# Installs what is missing, builds clreg, and registers two images into ./quickstart-result.
#
#   quickstart.sh [FIXED MOVING [options of clreg register]]
#
# With no images it registers two MR slices of a rat's lung, from ITK's examples.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if (($# == 1)); then
  echo "Usage: $0 [FIXED MOVING [options of clreg register]]" >&2
  exit 2
elif (($# == 0)); then
  "$root/Testing/dependencies.sh" build examples
  set -- /usr/share/doc/insighttoolkit5-examples/examples/Data/RatLungSlice{1,2}.mha
else
  "$root/Testing/dependencies.sh" build
fi

[[ -f $root/build/Makefile || -f $root/build/build.ninja ]] ||
  cmake -G Ninja -S "$root" -B "$root/build" -DBUILD_TESTING=OFF
cmake --build "$root/build" --target clreg --parallel "$(nproc)"

printf '\nRegistering %s to %s\n' "$2" "$1"
"$root/build/bin/clreg" register "$@" -o quickstart-result
