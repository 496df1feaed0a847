#!/bin/bash
# Installs what is missing, builds in build/, and runs the tests. Arguments go to CTest.
set -euo pipefail
[[ -z ${CLREG_TEST_DATA:-} ]] || CLREG_TEST_DATA=$(realpath -m "$CLREG_TEST_DATA")
cd "$(dirname "$0")/.."

Testing/dependencies.sh build examples test python
[[ -d build/venv ]] || python3 -m venv build/venv
# Only nanobind is needed to build, so the rest is installed meanwhile.
install=(build/venv/bin/pip install --quiet)
"${install[@]}" "$(grep ^nanobind Testing/requirements.txt)"
"${install[@]}" --requirement Testing/requirements.txt &
CMAKE_GENERATOR=Ninja cmake -S . -B build -DBUILD_TESTING=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
  -DCLREG_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
cmake --build build --parallel "$(nproc)"
wait $!
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
