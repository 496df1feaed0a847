"""Images, points and fields through transforms."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._execution import Where, execution_of, warn
from ._images import AnyImage, from_core, grid_of, is_path, kind_of, name_of, to_core, type_name
from ._transforms import AnyTransform, chain_of


def padded_points(given: ArrayLike, dimension: int, role: str) -> list[list[float]]:
    """As the core takes them, with three numbers each."""
    rows = np.atleast_2d(np.asarray(given, np.float64))
    if rows.ndim != 2 or rows.shape[1] != dimension or len(rows) == 0 or not np.isfinite(rows).all():
        raise _core.InputError(f"{role}: needs one or more rows of {dimension} finite numbers")
    return list(np.pad(rows, [(0, 0), (0, 3 - dimension)]).tolist())


def apply(
    image: AnyImage,
    reference: AnyImage,
    transform: AnyTransform = None,
    *,
    interpolation: str = "linear",
    default: float = 0,
    type: DTypeLike | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Resamples an image, or a 4-D series, onto the reference's grid."""
    grid = grid_of(reference, "reference")
    has_vectors = grid.dimension == 2 and isinstance(image, np.ndarray) and image.ndim == 3
    source = to_core(image, "image", takes_vectors=True, takes_series=True, has_vectors=has_vectors)
    if source.dimension != grid.dimension:
        message = f"is {source.dimension}-D, but {name_of(reference, 'reference')} is {grid.dimension}-D"
        raise _core.InputError(f"{name_of(image, 'image')}: {message}")
    warn(source.warning)
    chain = chain_of(transform, grid.dimension)
    warped = _core.apply(execution_of(**where), source, grid, chain, interpolation, default, type_name(type))
    return from_core(warped, kind_of(image))


def points(
    points: ArrayLike, transform: AnyTransform, *, inverse: bool = False, **where: Unpack[Where]
) -> NDArray[np.float64]:
    """Maps rows of x, y[, z] in LPS millimetres, or a file of them, from fixed to moving space."""
    chain = chain_of(transform, None)
    if is_path(points):
        rows = chain.read_points(name_of(points, "points"), inverse)
    else:
        rows = padded_points(points, chain.dimension, "points")
    mapped, warning = _core.points(execution_of(**where), chain, rows, inverse)
    warn(warning)
    return np.array(mapped)[:, : chain.dimension]


def _product(
    product: _core.Product, transform: AnyTransform, reference: AnyImage, pixel_type: DTypeLike, where: Where
) -> AnyImage:
    grid = grid_of(reference, "reference")
    chain = chain_of(transform, grid.dimension)
    image, warning = _core.field(execution_of(**where), chain, grid, product, np.dtype(pixel_type).name)
    warn(warning)
    return from_core(image, kind_of(reference))


def field(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform as one displacement field on the fixed image's grid."""
    return _product(_core.Product.FIELD, transform, reference, type, where)


def jacobian(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform's local change of volume. At or below 0, it folds."""
    return _product(_core.Product.JACOBIAN, transform, reference, type, where)


def invert(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform's inverse as a displacement field on the moving image's grid."""
    return _product(_core.Product.INVERSE, transform, reference, type, where)
