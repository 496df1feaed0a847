#!/bin/bash
# Installs the committed main branch in each way that the docs give, and registers `lung` with each.
# Installs and removes the Debian package, so it needs root. It builds the library four times.
set -euo pipefail
if (($# != 1)) || [[ -z ${CLREG_TEST_DATA:-} ]]; then
  echo "Usage: CLREG_TEST_DATA=FOLDER $0 NEW_WORK_FOLDER" >&2
  exit 2
fi
checkout=$(realpath "$(dirname "$0")/../..")
lung=$(realpath "$CLREG_TEST_DATA/lung")
pair=("$lung/fixed.nii.gz" "$lung/moving.nii.gz")
"$checkout/Testing/dependencies.sh" build python
mkdir "$1"
cd "$1"
work=$PWD
URL=file://$work/repository.git
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL HOME=$work/home PIP_QUIET=1
git clone --quiet --bare --branch main "$checkout" repository.git
git clone --quiet "$URL" source
cp -r source/Examples source/Testing/Package/score.py .

python3 -m venv wheel-env
cd source
cmake -G Ninja -S . -B build -DBUILD_TESTING=OFF
cmake --build build
cmake --install build --prefix ~/.local
cpack --config build/CPackConfig.cmake
PATH=$work/wheel-env/bin:$PATH bash -c 'pip wheel --no-deps .'
mv clregistration_*.deb itk_clregistration-*.whl ..
cd ..
rm -rf source

wheel-env/bin/pip install itk_clregistration-*.whl
score() { wheel-env/bin/python score.py "$1" "$lung" "$2"; }
register='import sys, clreg; clreg.register(sys.argv[1], sys.argv[2]).save(sys.argv[3])'
wheel-env/bin/python -c "$register" "${pair[@]}" wheel
score "the wheel" wheel/transform.h5

apt-get install --yes ./clregistration_*.deb
/usr/bin/clreg register "${pair[@]}" -o deb
apt-get remove --yes clregistration
score "the .deb" deb/transform.h5

find_and_score() {
  cmake -S Examples -B "outside-$1" -DCMAKE_PREFIX_PATH="$2"
  cmake --build "outside-$1" --target RegisterImages
  "outside-$1/RegisterImages" "${pair[@]}" warped.nii "$1.h5"
  score "find_package, $1" "$1.h5"
}
find_and_score shared ~/.local

cmake -S Examples/Fetched -B fetched -DCLREG_URL="$URL"
cmake --build fetched
fetched/program "${pair[@]}" warped.nii fetched.h5
score FetchContent fetched.h5
cmake --install fetched --prefix static
rm -rf fetched
find_and_score static "$work/static"

python3 -m venv git-env
PATH=$work/git-env/bin:$PATH
pip install "git+$URL"
python -c "$register" "${pair[@]}" git
score "pip from git" git/transform.h5
