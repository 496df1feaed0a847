"""The commands that prepare one image, or find objects in it."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._execution import Where, execution_of, warn
from ._images import AnyImage, checked, from_core, kind_of, to_core, type_name


def _with_mask(source: _core.Image, mask: AnyImage) -> tuple[_core.Image, _core.Image | None]:
    return source, None if mask is None else checked(mask, "mask", like=source)


def histogram(
    image: AnyImage,
    *,
    bins: int | None = None,
    range: Sequence[float] | None = None,
    mask: AnyImage = None,
    **where: Unpack[Where],
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The counts of the finite pixels and the bins' edges, in the order of numpy.histogram."""
    edges, counts = _core.histogram(execution_of(**where), *_with_mask(checked(image), mask), bins, range)
    return np.array(counts, np.int64), np.array(edges)


def equalize(
    image: AnyImage,
    *,
    bins: int | None = None,
    range: Sequence[float] | None = None,
    mask: AnyImage = None,
    adaptive: bool = False,
    tiles: int | Sequence[int] = 8,
    clip_limit: float = 3,
    type: DTypeLike | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Spreads the intensities evenly over `range` or, if adaptive, in tiles with limited contrast."""
    source, included = _with_mask(checked(image), mask)
    settings = (bins, range, adaptive, np.ravel(tiles).tolist(), clip_limit, type_name(type))
    return from_core(_core.equalize(execution_of(**where), source, included, *settings), kind_of(image))


def match(
    image: AnyImage,
    reference: AnyImage,
    *,
    bins: int = 1024,
    points: int = 99,
    above_mean: bool = False,
    type: DTypeLike | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Gives the image the reference's histogram and, by default, its pixel type."""
    model = checked(reference, "reference")
    settings = (bins, points, above_mean, type_name(type) or model.pixels().dtype.name)
    return from_core(_core.match(execution_of(**where), checked(image), model, *settings), kind_of(image))


def math(
    image: AnyImage,
    operation: str,
    value: float | Sequence[float],
    *,
    mask: AnyImage = None,
    type: DTypeLike | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Does "subtract", "subtract-from", "add", "multiply" or "divide", with a value for each channel."""
    values = np.ravel(value).tolist()
    source = to_core(image, "image", takes_vectors=True, has_vectors=len(values) > 1)
    warn(source.warning)
    output = _core.math(execution_of(**where), *_with_mask(source, mask), operation, values, type_name(type))
    return from_core(output, kind_of(image))


def crop_resize(
    image: AnyImage,
    *,
    size: Sequence[int],
    box: Sequence[float] | None = None,
    boxes: ArrayLike | None = None,
    sampling: str = "corners",
    interpolation: str = "linear",
    default: float = 0,
    type: DTypeLike = "float32",
    **where: Unpack[Where],
) -> AnyImage:
    """Resizes one box, x0, y0[, z0], x1, y1[, z1] from 0 to 1, or gives a list for rows of them. `size` has x first."""
    dimension = len(size)
    has_vectors = isinstance(image, np.ndarray) and image.ndim == dimension + 1
    source = to_core(image, "image", takes_vectors=True, has_vectors=has_vectors)
    warn(source.warning)
    rows = np.asarray([box] if boxes is None else boxes, np.float64)
    if (box is None) == (boxes is None) or source.dimension != dimension or rows.shape[1:] != (2 * dimension,):
        needs = f"{source.dimension} numbers for size, and either box or boxes with {2 * source.dimension} for each"
        raise _core.InputError(f"this image needs {needs}")
    corners = np.pad(rows.reshape(-1, 2, dimension), [(0, 0), (0, 0), (0, 3 - dimension)]).tolist()
    settings = ([*size, 1][:3], sampling, interpolation, default, np.dtype(type).name)
    crops = [from_core(crop, kind_of(image)) for crop in _core.crop(execution_of(**where), source, corners, *settings)]
    return crops[0] if boxes is None else crops


def gicov(
    image: AnyImage,
    *,
    radii: Sequence[float] | None = None,
    rodinia: bool = False,
    radius_output: bool = False,
    **where: Unpack[Where],
) -> AnyImage:
    """Scores each pixel as the centre of a round object. With `radius_output`, also returns the best radii."""
    scores, best = _core.gicov(execution_of(**where), checked(image), radii, rodinia)
    kind = kind_of(image)
    return (from_core(scores, kind), from_core(best, kind)) if radius_output else from_core(scores, kind)


def detect(
    image: AnyImage,
    *,
    radii: Sequence[float] | None = None,
    polarity: str = "any",
    threshold: float | None = None,
    rodinia: bool = False,
    **where: Unpack[Where],
) -> NDArray[np.float64]:
    """Finds round cells: rows of x, y[, z], radius and score in physical units, strongest first."""
    source = checked(image)
    cells = np.reshape(_core.detect(execution_of(**where), source, radii, rodinia, polarity, threshold), (-1, 5))
    return cells if source.dimension == 3 else np.delete(cells, 2, axis=1)
