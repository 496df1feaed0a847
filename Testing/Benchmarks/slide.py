#!/usr/bin/env python3
"""Times `clreg apply` on a colour slide of 36 megapixels, through a shift and through a fitted deformation.

The slide is the moving image of `suite/histology-1` in CLREG_TEST_DATA, enlarged. Arguments go to `clreg apply`.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PIXELS = 36e6
SHIFT = (
    "#Insight Transform File V1.0\nTransform: TranslationTransform_double_2_2\nParameters: 3.3 1.7\nFixedParameters:\n"
)


def clreg(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run(["clreg", *map(str, arguments), "--quiet"], check=True)
    return time.perf_counter() - start


def write_finer_grid(like: Path, grid: Path) -> None:
    """A MetaImage header alone serves as a reference."""
    size = next(line for line in like.read_text().splitlines() if line.startswith("DimSize"))
    width, height = map(int, size.split()[2:])
    zoom = (PIXELS / (width * height)) ** 0.5
    grid.write_text(
        f"NDims = 2\nDimSize = {round(width * zoom)} {round(height * zoom)}\nElementSpacing = {1 / zoom} {1 / zoom}\n"
        "ElementType = MET_UCHAR\nElementDataFile = none.raw\n"
    )


def main() -> None:
    pair = Path(os.environ["CLREG_TEST_DATA"]).resolve() / "suite/histology-1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("shift.tfm").write_text(SHIFT)
        clreg("register", pair / "fixed.jpg", pair / "moving.jpg", "-o", "fit")
        clreg("apply", pair / "fixed.jpg", "--reference", pair / "fixed.jpg", "-o", "small.mhd")
        write_finer_grid(Path("small.mhd"), Path("grid.mhd"))
        clreg("apply", pair / "moving.jpg", "--reference", "grid.mhd", "-o", "slide.tif")
        for transform in ("shift.tfm", "fit/transform.h5"):
            command = ("apply", "slide.tif", "--reference", "grid.mhd", "-t", transform, "-o", "out.tif")
            seconds = sorted(clreg(*command, "--overwrite", *sys.argv[1:]) for _ in range(3))
            print(f"{transform}: {seconds[1]:.2f} s")


if __name__ == "__main__":
    main()
