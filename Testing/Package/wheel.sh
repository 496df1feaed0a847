#!/bin/bash
# Builds the wheel, installs it outside the checkout, and registers two real slices with it.
# Given a BUILD_FOLDER to install the command and the library from, it then runs the guides.
set -euo pipefail
build=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
checkout=$PWD
Testing/dependencies.sh build examples python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH LD_LIBRARY_PATH

python3 -m venv "$work/env"
"$work/env/bin/pip" wheel --quiet --no-deps --wheel-dir "$work" .
cd "$work"
env/bin/pip install --quiet itk_clregistration-*.whl
env/bin/python - /usr/share/doc/insighttoolkit5-examples/examples/Data/BrainProtonDensitySlice{Border20,Shifted13x17y}.png <<'END'
import importlib.metadata, math, sys
import clreg

result = clreg.register(*sys.argv[1:])
result.save("result")
(moved,) = clreg.points([[110, 128]], "result/transform.h5")
print(f"The wheel of {clreg.__version__} took (110, 128) to {moved}.")
assert math.dist(moved, [110 + 13, 128 + 17]) < 0.5
assert result.report["version"] == clreg.__version__ == importlib.metadata.version("itk-clregistration")
END

if [[ -n $build ]]; then
  wheel=$(echo itk_clregistration-*.whl)
  env/bin/pip install --quiet --no-compile "./${wheel}[slides]" 'pydicom>=3' scikit-image
  env/bin/python "$checkout/Testing/Package/guides.py" "$build"
fi
