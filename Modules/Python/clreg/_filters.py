"""Smoothing, pyramids and morphology, which have no command."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._call import Call, Where, type_name, warn
from ._images import AnyImage, Place, from_core, kind_of, rows_of

_WIDEST_SIGMA = 500


def _taps(sigma: float, error: float, longest_reach: int = 2047) -> list[float]:
    """Stock ITK's discrete Gaussian, whose spectrum is exp(sigma^2 (cos w - 1))."""
    side = np.fft.irfft(np.exp(sigma**2 * (np.cos(np.linspace(0, np.pi, 4097)) - 1)))[: longest_reach + 1]
    reach = max(int(np.searchsorted(2 * np.cumsum(side) - side[0], 1 - error)), 1)
    taps = np.concatenate([side[reach:0:-1][:longest_reach], side[: reach + 1]])
    return list((taps / taps.sum()).tolist())


def _read(image: AnyImage, where: Where) -> tuple[_core.Context, _core.Image]:
    call = Call(where)
    source = call.context.read_image(str(call.image(image)))
    warn(call.context.warnings, 2)
    return call.context, source


def smooth(
    image: AnyImage,
    sigma: float | Sequence[float],
    *,
    discrete: bool = False,
    type: DTypeLike | None = None,
    **where: Unpack[Where],
) -> AnyImage:
    """A recursive Gaussian, or ITK's discrete one. `sigma` is in physical units, for every axis or each, x first."""
    context, source = _read(image, where)
    dimension = source.dimension
    if np.size(sigma) not in (1, dimension):
        raise _core.InputError("sigma: needs one number, or one for each axis")
    voxels = np.asarray(sigma) / Place.from_rows(source.rows, dimension).spacing
    if not np.all((voxels >= 0) & (voxels <= _WIDEST_SIGMA)):
        raise _core.InputError(f"sigma: must be from 0 to {_WIDEST_SIGMA} voxels")
    sigmas = [*voxels.tolist(), 0][:3]
    if discrete:
        taps = [_taps(one, 0.01) if one > 0 else [] for one in sigmas]
        return from_core(_core.convolve(context, source, taps, type_name(type)), kind_of(image))
    if any(one > 0 and length < 4 for one, length in zip(sigmas, source.size, strict=True)):
        raise _core.InputError("image: the recursive Gaussian needs 4 voxels along each axis that it smooths")
    return from_core(_core.recurse(context, source, sigmas, type_name(type)), kind_of(image))


def pyramid(image: AnyImage, levels: int, **where: Unpack[Where]) -> list[AnyImage]:
    """ITK's pyramid, coarsest first, with each level half as fine as the next."""
    if not 1 <= levels <= 16:
        raise _core.InputError("levels: must be from 1 to 16")
    context, source = _read(image, where)
    dimension = source.dimension
    rows = np.array(source.rows)[:dimension]
    axes = rows[:, :dimension]
    plans = []
    for factor in (2**level for level in reversed(range(levels))):
        origin = rows[:, 3] + axes.sum(axis=1) * (factor - 1) / 2
        size = [max(length // factor, 1) for length in source.size]
        taps = [_taps(factor / 2, 0.1, 32) if axis < dimension else [] for axis in range(3)]
        plans.append((_core.Image(dimension, size, rows_of(axes * factor, origin.tolist())), taps))
    return [from_core(level, kind_of(image)) for level in _core.pyramid(context, source, plans)]


def dilate(image: AnyImage, radius: float, **where: Unpack[Where]) -> AnyImage:
    """The highest value within `radius`, in physical units."""
    return from_core(_core.morph(*_read(image, where), radius, False), kind_of(image))


def erode(image: AnyImage, radius: float, **where: Unpack[Where]) -> AnyImage:
    """The lowest value within `radius`, in physical units."""
    return from_core(_core.morph(*_read(image, where), radius, True), kind_of(image))
