#!/bin/bash
# Runs ITK's own tests of the deformable drop-ins' stock classes, with the factories registered, on both backends.
# ITK_SOURCE is Debian's, from `apt-get source insighttoolkit5`, which has the tests' data. Needs Testing/run.sh's build.
set -euo pipefail
if (($# != 2)); then
  echo "Usage: $0 ITK_SOURCE WORK_FOLDER" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/../..")
work=$(realpath -m "$2")

cmake --install "$checkout/build" --prefix "$work/prefix" >/dev/null
cmake -S "$checkout/Testing/Compatibility/ITKTests" -B "$work/build" -DITK_SOURCE="$(realpath "$1")" \
  -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build" --parallel "$(nproc)"
POCL_WORK_GROUP_SPECIALIZATION=0 ctest --test-dir "$work/build" --output-on-failure --no-tests=error
