"""What results need to outlive their process, and to show in a notebook."""

import copyreg
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from . import _core

Reduced: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]


def _image(grid: tuple[Any, ...], pixels: NDArray[Any], kind: tuple[bool, bool], step: float, code: int) -> _core.Image:
    image = _core.Image(*grid).borrowing(pixels, pixels.dtype.name, *kind)
    image.volume_spacing, image.space_code = step, code
    return image


def _reduce_image(image: _core.Image) -> Reduced:
    grid, kind = (image.dimension, image.size, image.rows), (image.is_vector, image.is_colour)
    return _image, (grid, image.pixels(), kind, image.volume_spacing, image.space_code)


def _transform(dimension: int, steps: list[tuple[Any, Any, int]]) -> _core.Transform:
    chain = _core.Transform(dimension)
    for rows, values, order in steps:
        if values is None:
            chain.add_linear(rows)
        elif order > 0:
            chain.add_spline(rows, values, order)
        else:
            chain.add_field(_image((dimension, values.shape[2::-1], rows), values[None], (True, False), 1, 1), "field")
    return chain


def _reduce_transform(chain: _core.Transform) -> Reduced:
    return _transform, (chain.dimension, chain.steps())


copyreg.pickle(_core.Plane, lambda plane: (_core.Plane, (plane.aspect, plane.fixed, plane.before, plane.after)))
copyreg.pickle(_core.Image, _reduce_image)
copyreg.pickle(_core.Transform, _reduce_transform)


def picture_of(planes: list[_core.Plane], height: int, rows: tuple[str, ...]) -> NDArray[np.uint8]:
    """The planes side by side, with a row for each named picture in green over the fixed one in magenta."""
    columns = []
    for plane in planes:
        fixed, *others = (getattr(plane, name).pixels()[0, 0, :, :, 0] for name in ("fixed", *rows))
        width = min(max(round(height * plane.aspect), 1), 4 * height)
        shown = np.ix_(np.arange(height) * len(fixed) // height, np.arange(width) * fixed.shape[1] // width)
        columns.append(np.vstack([np.dstack([fixed, other, fixed])[shown] for other in others]))
    return np.hstack(columns) if columns else np.zeros((1, 1, 3), np.uint8)


def png_of(picture: NDArray[np.uint8]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "picture.png")
        sitk.WriteImage(sitk.GetImageFromArray(picture, isVector=True), file)
        return file.read_bytes()
