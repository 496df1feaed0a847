#!/usr/bin/env python3
"""Warps a colour slide of 2 gigapixels through a turn and a B-spline, within 4 GB of address space.

The slide is a pyramid of JPEG tiles from `suite/histology-1` in CLREG_TEST_DATA. The arguments are the outputs' names,
by default out.ome.zarr and out.ome.tif. They take 6 GB each of the temporary folder.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import imagecodecs
import numpy as np
import SimpleITK as sitk
import tifffile

import clreg

TILE = 512
TILES = 88  # Along each side.


def write_slide(picture: Path) -> None:
    tissue = np.tile(imagecodecs.imread(picture), (3, 3, 1))
    tiles = [imagecodecs.jpeg_encode(tissue[7 * n :, 11 * n :][:TILE, :TILE].copy(), 90) for n in range(37)]
    with tifffile.TiffWriter("slide.tif", bigtiff=True) as file:
        for level in range(7):
            side = TILES * TILE >> level
            file.write(
                (tiles[n % len(tiles)] for n in range((-(-side // TILE)) ** 2)),
                shape=(side, side, 3),
                dtype=np.uint8,
                tile=(TILE, TILE),
                compression="jpeg",
                photometric="ycbcr",
                subfiletype=int(level > 0),
                metadata=None,
            )


def main() -> None:
    picture = Path(os.environ["CLREG_TEST_DATA"]).resolve() / "suite/histology-1/moving.jpg"
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
    domain = sitk.Image([TILES] * 2, sitk.sitkUInt8)
    domain.SetSpacing([TILE] * 2)
    spline = sitk.BSplineTransformInitializer(domain, [40, 40])
    spline.SetParameters(np.random.default_rng(1).normal(0, 60, spline.GetNumberOfParameters()).tolist())
    transform = [spline, sitk.Euler2DTransform([TILES * TILE / 2] * 2, 0.1)]
    for output in sys.argv[1:] or ["out.ome.zarr", "out.ome.tif"]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_slide(picture)
            start = time.perf_counter()
            clreg.apply("slide.tif", "slide.tif", transform, output=output)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            print(f"{output}: {time.perf_counter() - start:.0f} s, and at most {peak:.2f} GB so far")


if __name__ == "__main__":
    main()
