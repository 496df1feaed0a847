#!/bin/bash
# Builds the core for another system and runs its tests there: with Clang and libc++ as on macOS, for Windows under Wine,
# or for aarch64 under QEMU. For the first two it also compiles the command's workflows.
set -euo pipefail
if [[ $# != 2 || ! $1 =~ ^(libc\+\+|windows|aarch64)$ ]]; then
  echo "Usage: $0 libc++|windows|aarch64 WORK_FOLDER" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/../..")
work=$(realpath -m "$2")
"$checkout/Testing/dependencies.sh" build "$1"

# A cross compiler must not see this system's other headers.
mkdir -p "$work/include"
ln -sf /usr/include/{CL,CLI,nlohmann,kainjow,toml++,fast_float,csv.h,jpeglib.h,jmorecfg.h,jerror.h,zlib.h,zconf.h} \
  /usr/include/x86_64-linux-gnu/jconfig.h "$work/include"
options=(-DOpenCL_INCLUDE_DIR="$work/include" -DZLIB_INCLUDE_DIR="$work/include" -DTESTS='*')
flags=-O1
case $1 in
libc++)
  export CC=clang CXX=clang++
  flags+=' -stdlib=libc++'
  ;;
windows)
  export CC=x86_64-w64-mingw32-gcc-posix CXX=x86_64-w64-mingw32-g++-posix WINEPREFIX=$work/wine WINEDEBUG=-all
  WINEPATH="/usr/x86_64-w64-mingw32/lib;$(dirname "$($CXX -print-file-name=libstdc++-6.dll)")"
  export WINEPATH
  # Wine's OpenCL passes calls on to this system's.
  { echo EXPORTS && grep -ohE '\bcl[A-Z][A-Za-z]+[(),>]' "$checkout"/Modules/Compute/src/* | tr -d '(),>' | sort -u; } >"$work/OpenCL.def"
  x86_64-w64-mingw32-dlltool --dllname OpenCL.dll --input-def "$work/OpenCL.def" --output-lib "$work/libOpenCL.a"
  options+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CROSSCOMPILING_EMULATOR=wine -DOpenCL_LIBRARY="$work/libOpenCL.a"
    -DZLIB_LIBRARY=/usr/x86_64-w64-mingw32/lib/libz.dll.a)
  flags+=' -Wa,-mbig-obj'
  ;;
aarch64)
  export CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  "$checkout/Testing/Compatibility/unpack.sh" "$work/root" bookworm arm64 ocl-icd-libopencl1 zlib1g-dev
  options+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64
    -DOpenCL_LIBRARY="$work/root/usr/lib/aarch64-linux-gnu/libOpenCL.so.1" -DTESTS='*/cpu:Teams.*:System.*'
    -DZLIB_LIBRARY="$work/root/usr/lib/aarch64-linux-gnu/libz.a")
  flags+=' -Wno-psabi'
  ;;
esac

cmake -G Ninja -S "$checkout/Testing/Compatibility/Core" -B "$work/build" -DGTEST_SOURCE=/usr/src/googletest \
  -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS="$flags" -DCLREG_WARNINGS_AS_ERRORS=ON "${options[@]}"
cmake --build "$work/build" --parallel "$(nproc)"
POCL_WORK_GROUP_SPECIALIZATION=0 ctest --test-dir "$work/build" --verbose --no-tests=error
[[ $1 != aarch64 ]] || exit 0

cd "$checkout"
includes=(Modules/*/include Kernels/*/ "$work/embedded")
for page in Modules/Workflow/*/*.{html,js}; do
  name=$(basename "$page")
  cmake -DINPUT="$page" -DOUTPUT="$work/embedded/${name%.*}Html.h" -P Kernels/Embed.cmake
done
for part in Workflow Tool; do
  # shellcheck disable=SC2086 # The flags are several words.
  find "Modules/$part" -name '*.cxx' ! -name RunProgram.cxx -printf '#include "%p"\n' |
    $CXX $flags -std=c++17 -fsyntax-only -x c++ - -I. -I"Modules/$part" "${includes[@]/#/-I}" -isystem "$work/include" \
      -isystem /usr/include/eigen3 -DCLREG_VERSION='""'
done
echo "The command's workflows compile."
