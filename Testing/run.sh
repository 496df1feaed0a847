#!/bin/bash
# Installs what is missing, builds in build/, and runs the tests. Arguments go to CTest.
set -euo pipefail
[[ -z ${CLREG_TEST_DATA:-} ]] || CLREG_TEST_DATA=$(realpath -m "$CLREG_TEST_DATA")
cd "$(dirname "$0")/.."

Testing/dependencies.sh build examples test
cmake -S . -B build -DBUILD_TESTING=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
  -DCLREG_WARNINGS_AS_ERRORS="${CLREG_WARNINGS_AS_ERRORS:-OFF}"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
