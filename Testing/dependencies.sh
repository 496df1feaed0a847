#!/bin/bash
# Installs the Debian packages that are missing for the named groups: build, examples, test, python, sanitizers, lint.
set -euo pipefail

declare -A groups=(
  [build]="g++ make cmake libinsighttoolkit5-dev ocl-icd-opencl-dev libeigen3-dev
           libjpeg-dev libpng-dev zlib1g-dev libcli11-dev nlohmann-json3-dev libkainjow-mustache-dev libcsv-dev
           libpugixml-dev libtomlplusplus-dev"
  [examples]="insighttoolkit5-examples mricron-data"
  [test]="ninja-build libgtest-dev libbenchmark-dev pocl-opencl-icd oclgrind elastix chromium"
  [python]="python3-dev python3-venv"
  [sanitizers]="clang libclang-rt-dev libomp-dev"
  [lint]="clang-format clang-tidy-22 shellcheck doxygen git"
)

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here, so nothing is installed. docs/install.md lists what is needed." >&2
  exit 0
fi

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
# Slim systems drop /usr/share/doc, where ITK's example images are.
"${as_root[@]}" apt-get install -qq --no-install-recommends \
  -o 'Dpkg::Options::=--path-include=/usr/share/doc/insighttoolkit5-examples*' "${missing[@]}"
