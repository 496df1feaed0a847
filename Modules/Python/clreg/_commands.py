"""The commands that prepare one image, or find objects in it."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._call import AnyPath, Call, Where, path_of
from ._images import AnyImage, from_core, kind_of


def _with_mask(call: Call, image: AnyImage, mask: AnyImage, has_vectors: bool = False) -> dict[str, Any]:
    name = call.image(image, has_vectors=has_vectors)
    return {"image": name, "mask": call.image(mask, "mask", like=str(name))}


def histogram(
    image: AnyImage,
    *,
    bins: int | None = None,
    range: Sequence[float] | None = None,
    mask: AnyImage = None,
    **where: Unpack[Where],
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The counts of the finite pixels and the bins' edges, in the order of numpy.histogram."""
    call = Call(where, image, mask)
    lower, upper, counts = np.transpose(
        call.run("histogram", **_with_mask(call, image, mask), bins=bins, range=range).rows
    )
    return counts.astype(np.int64), np.append(lower, upper[-1])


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
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Spreads the intensities evenly over `range` or, if adaptive, in tiles with limited contrast."""
    call = Call(where, image, mask)
    options = {**_with_mask(call, image, mask), "bins": bins, "range": range, "type": type}
    options |= {"adaptive": True, "tiles": np.ravel(tiles).tolist(), "clip_limit": clip_limit} if adaptive else {}
    return from_core(call.run("equalize", output=path_of(output), **options).images[0], kind_of(image))


def match(
    image: AnyImage,
    reference: AnyImage,
    *,
    bins: int = 1024,
    points: int = 99,
    above_mean: bool = False,
    type: DTypeLike | None = None,
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Gives the image the reference's histogram and, by default, its pixel type."""
    call = Call(where, image, reference)
    images: dict[str, Any] = {"image": call.image(image), "reference": call.image(reference, "reference")}
    done = call.run(
        "match", output=path_of(output), **images, bins=bins, points=points, above_mean=above_mean, type=type
    )
    return from_core(done.images[0], kind_of(image))


def math(
    image: AnyImage,
    operation: str,
    value: float | Sequence[float],
    *,
    mask: AnyImage = None,
    type: DTypeLike | None = None,
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Does "subtract", "subtract-from", "add", "multiply" or "divide", with a value for each channel."""
    call = Call(where, image, mask)
    values = np.ravel(value).tolist()
    done = call.run(
        "math",
        output=path_of(output),
        **_with_mask(call, image, mask, len(values) > 1),
        operation=operation,
        value=values,
        type=type,
    )
    return from_core(done.images[0], kind_of(image))


def correct_bias(
    image: AnyImage,
    *,
    mask: AnyImage = None,
    field: bool = False,
    shrink: int = 4,
    levels: int = 4,
    iterations: int = 50,
    type: DTypeLike = "float32",
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Divides an MR image by its smooth shading, with N4. With `field`, also returns that shading."""
    call = Call(where, image, mask)
    options: dict[str, Any] = {"shrink": shrink, "levels": levels, "iterations": iterations, "type": np.dtype(type)}
    corrected, bias = call.run(
        "correct-bias", output=path_of(output), **_with_mask(call, image, mask), **options
    ).images
    kind = kind_of(image)
    return (from_core(corrected, kind), from_core(bias, kind)) if field else from_core(corrected, kind)


def crop_resize(
    image: AnyImage,
    *,
    size: Sequence[int],
    box: Sequence[float] | None = None,
    boxes: ArrayLike | None = None,
    sampling: str = "corners",
    interpolation: str = "auto",
    default: float | None = None,
    type: DTypeLike | None = None,
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Resizes one box, x0, y0[, z0], x1, y1[, z1] from 0 to 1, or gives a list for rows of them. `size` has x first."""
    call = Call(where, image, boxes)
    name = call.image(
        image, has_vectors=getattr(image, "ndim", 0) == len(size) + 1 and kind_of(image) in ("numpy", "torch")
    )
    places: dict[str, Any] = {"size": size, "box": box, "boxes": call.rows(boxes, "boxes"), "sampling": sampling}
    done = call.run(
        "crop-resize",
        output=path_of(output),
        image=name,
        **places,
        interpolation=interpolation,
        default=default,
        type=type,
    )
    crops = [from_core(crop, kind_of(image)) for crop in done.images]
    return crops[0] if boxes is None else crops


def gicov(
    image: AnyImage,
    *,
    radii: Sequence[float] | None = None,
    rodinia: bool = False,
    radius_output: bool = False,
    output: AnyPath | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """Scores each pixel as the centre of a round object. With `radius_output`, also returns the best radii."""
    call = Call(where)
    scores, best = call.run(
        "gicov", output=path_of(output), image=call.image(image), radii=radii, rodinia=rodinia
    ).images
    kind = kind_of(image)
    return (from_core(scores, kind), from_core(best, kind)) if radius_output else from_core(scores, kind)
