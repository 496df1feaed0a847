"""Makes a film and two slides from two real images, in the current folder, for docs/guides/cells-and-slides.md."""

from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
import tifffile
from numpy.typing import NDArray
from skimage import color, data, transform

SIDE = 2048  # Of a slide, in pixels.
PIXEL = 0.0005  # Millimetres.


def write_film() -> None:
    """Twelve copies of one cell wander for 16 frames. The stage jumps at frame 6, and a cell divides at frame 10."""
    random = np.random.default_rng(1)
    cell = transform.resize(data.cell()[295:455, 348:508], (28, 28), preserve_range=True)
    cell = np.where(np.hypot(*(np.indices(cell.shape) - 13.5)) < 13, np.maximum(cell - 70, 0), 0)
    places = np.array([(60.0 + 85 * x, 60.0 + 85 * y) for y in range(3) for x in range(4)])
    places += random.uniform(-15, 15, places.shape)
    steps = random.normal(0, 1, places.shape)
    Path("frames").mkdir(exist_ok=True)
    for frame in range(16):
        places += steps + random.normal(0, 0.7, places.shape) + np.multiply(frame == 6, [24, 10])
        cells = list(places)
        if frame >= 10:
            cells[5:6] = [places[5] + [side * (frame + 2), 0] for side in (-1, 1)]
        image = np.zeros((320, 420))
        for place in cells:
            shift = transform.EuclideanTransform(translation=13.5 - place)
            image = np.maximum(image, transform.warp(cell, shift, output_shape=image.shape))
        image += random.normal(30, 4, image.shape)
        sitk.WriteImage(sitk.GetImageFromArray(image.clip(0, 255).astype(np.uint8)), f"frames/t{frame:02}.png")


def in_the_first(second: NDArray[Any]) -> NDArray[Any]:
    """Where pixels (x, y) of the second slide lie in the first: turned by 8 degrees, shifted, and bent."""
    cos, sin = np.cos(np.radians(8)), np.sin(np.radians(8))
    turned = (second - SIDE / 2) @ np.array([[cos, sin], [-sin, cos]]) + SIDE / 2
    return np.asarray(turned + [50, -30] + 12 * np.sin(second[..., ::-1] / 300))


def write_slide(path: str, image: NDArray[Any]) -> None:
    pixels = (image.clip(0, 1) * 255).astype(np.uint8)
    scale = {"PhysicalSizeX": PIXEL * 1000, "PhysicalSizeY": PIXEL * 1000}
    with tifffile.TiffWriter(path, ome=True) as slide:
        slide.write(pixels, tile=(256, 256), photometric="rgb", subifds=2, metadata=scale)
        for step in (2, 4):
            level = transform.downscale_local_mean(pixels, (step, step, 1)).astype(np.uint8)
            slide.write(level, tile=(256, 256), photometric="rgb", subfiletype=1)


def write_slides() -> None:
    """The second is the first, moved and in other colours."""
    tissue = data.immunohistochemistry() / 255
    stains = color.rgb2hed(tissue)
    recoloured = color.hed2rgb(np.stack([1.5 * stains[..., 0], 0.7 * stains[..., 2], 0 * stains[..., 2]], -1))
    pixels = np.moveaxis(np.indices((SIDE, SIDE))[::-1], 0, -1)
    for path, image, places in (("first", tissue, pixels), ("second", recoloured, in_the_first(pixels))):
        rows_and_columns = np.moveaxis(places[..., ::-1], -1, 0) * len(image) / SIDE
        channels = [transform.warp(image[..., n], rows_and_columns, order=1, cval=0.95) for n in range(3)]
        write_slide(f"{path}.ome.tif", np.stack(channels, -1))
    landmarks = np.random.default_rng(2).uniform(0.15 * SIDE, 0.85 * SIDE, (50, 2))
    for path, places in (("first", in_the_first(landmarks)), ("second", landmarks)):
        np.savetxt(f"{path}.csv", places * PIXEL, "%.6f", ",", header="x,y", comments="")


write_film()
write_slides()
