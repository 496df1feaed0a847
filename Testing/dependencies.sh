#!/bin/bash
# Installs the Debian packages that are missing for the named groups.
set -euo pipefail

declare -A groups=(
  [build]="g++ make cmake ninja-build libinsighttoolkit5-dev ocl-icd-opencl-dev libeigen3-dev
           libjpeg-dev libpng-dev zlib1g-dev libcli11-dev nlohmann-json3-dev libkainjow-mustache-dev libcsv-dev
           libpugixml-dev libtomlplusplus-dev libfast-float-dev libdcmtk-dev libopenjp2-7-dev libtiff-dev
           libteem-dev libhdf5-dev libstb-dev"
  [examples]="insighttoolkit5-examples mricron-data"
  [test]="libgtest-dev libbenchmark-dev pocl-opencl-icd oclgrind elastix chromium dicom3tools plastimatch strace"
  [python]="python3-dev python3-venv"
  [sanitizers]="clang-22 libclang-rt-22-dev"
  [runtimes]="patchelf libclc-14" # Mesa reads the second's files by an absolute path.
  [amd]="clang-15 rocm-device-libs"
  [libc++]="googletest pocl-opencl-icd clang libc++-dev libc++abi-dev"
  [windows]="googletest pocl-opencl-icd g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64"
  [aarch64]="googletest g++-aarch64-linux-gnu qemu-user"
  [wrapping]="castxml swig"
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
