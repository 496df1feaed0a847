"""Images, points and fields through transforms."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._call import Call, Where
from ._images import AnyImage, from_core, kind_of
from ._transforms import AnyTransform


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
    call = Call(where, image, reference, transform)
    grid = call.grid(reference)
    has_vectors = isinstance(image, np.ndarray) and image.ndim == 3 and call.context.read_grid(grid).dimension == 2
    inputs: dict[str, Any] = {
        "image": call.image(image, has_vectors=has_vectors),
        "transform": call.transforms(transform),
    }
    done = call.run("apply", **inputs, reference=grid, interpolation=interpolation, default=default, type=type)
    return from_core(done.images[0], kind_of(image))


def points(
    points: ArrayLike, transform: AnyTransform, *, inverse: bool = False, **where: Unpack[Where]
) -> NDArray[np.float64]:
    """Maps rows of x, y[, z] in LPS millimetres, or a file of them, from fixed to moving space."""
    call = Call(where, points, transform)
    done = call.run("points", points=call.rows(points, "points"), transform=call.transforms(transform), inverse=inverse)
    return np.array(done.rows)


def _product(command: str, transform: AnyTransform, reference: AnyImage, type: DTypeLike, where: Where) -> AnyImage:
    call = Call(where, transform, reference)
    done = call.run(command, transform=call.transforms(transform), reference=call.grid(reference), type=np.dtype(type))
    return from_core(done.images[0], kind_of(reference))


def field(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform as one displacement field on the fixed image's grid."""
    return _product("field", transform, reference, type, where)


def jacobian(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform's local change of volume. At or below 0, it folds."""
    return _product("jacobian", transform, reference, type, where)


def invert(
    transform: AnyTransform, reference: AnyImage, *, type: DTypeLike = "float32", **where: Unpack[Where]
) -> AnyImage:
    """The transform's inverse as a displacement field on the moving image's grid."""
    return _product("invert", transform, reference, type, where)
