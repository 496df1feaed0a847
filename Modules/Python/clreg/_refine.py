"""Refinement of a transform on a level that is larger than memory, by registering overlapping blocks."""

import math
from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._blocks import BoxWarp, displacements
from ._call import Call
from ._cluster import Workers
from ._pyramids import Box, Grid, Pyramid

_SIDES = {2: 1024, 3: 128}  # Of a block, by dimension, before it is widened by an eighth each way.
_MOST_NODES = 2**23  # Of the field that gathers the blocks' corrections.


def _fit_block(
    fixed: Pyramid, level: int, warp: BoxWarp, options: Mapping[str, Any], step: int, where: Mapping[str, Any], box: Box
) -> NDArray[np.float32] | None:
    """The correction at every `step`-th voxel. None where the block shows none that can be trusted."""
    grid = fixed.grids[level].part(box)
    pixels, moved = fixed.read(level, 0, box), warp(where, 0, grid, set())
    context = Call(where).context
    identity = _core.Transform(grid.dimension)
    identity.add_linear(np.eye(3, 4).tolist())
    context.add_transform("initial", identity)
    try:
        context.add_image("fixed", _core.fitted(fixed.image(grid, pixels)))
        context.add_image("moving", _core.fitted(warp.source.image(grid, moved)))
        context.run(
            "register", {"fixed": "fixed", "moving": "moving", "initial": "initial", "no_html": True, **options}, None
        )
    except _core.InputError:  # Bare glass.
        return None
    nodes = grid.sampled([0] * 3, [step if n > 1 else 1 for n in grid.shape], [-(-n // step) for n in grid.shape])
    return displacements(where, context.registration.transform, nodes) if context.registration.is_good else None


def refined(
    fixed: Pyramid, level: int, warp: BoxWarp, options: Mapping[str, Any], workers: Workers, shares: tuple[float, float]
) -> tuple[_core.Transform, dict[str, int]]:
    """The warp's transform after a field that blends the corrections, and how many blocks gave one."""
    grid: Grid = fixed.grids[level]
    step = 8
    while math.prod(-(-length // step) for length in grid.shape) > _MOST_NODES:
        step *= 2
    side = max(_SIDES[grid.dimension], 8 * step)
    overlap = side // 8
    boxes = [
        tuple(
            slice(max(own.start - overlap, 0), min(own.stop + overlap, end))
            for own, end in zip(box, grid.shape, strict=True)
        )
        for box in grid.boxes([side] * 3)
    ]
    # One node beyond the last voxel, since a field moves nothing outside itself.
    shape = [-(-length // step) + (length > 1) for length in grid.shape]
    sums = np.zeros((*shape, grid.dimension), np.float32)
    weights = np.zeros((*shape, 1), np.float32)
    fits = dict.fromkeys(map(str, boxes))
    for box, fit in workers.results(partial(_fit_block, fixed, level, warp, options, step), boxes, shares):
        # A coarser fit cannot be off by more than the overlap. Such a correction has matched other tissue.
        if fit is not None and np.abs(fit).max() < overlap * grid.spacing[-1]:
            fits[str(box)] = fit
    for box in boxes:  # In a fixed order, so that the sums are repeatable.
        counts = [-(-(own.stop - own.start) // step) for own in box]
        nodes = tuple(slice(own.start // step, own.start // step + n) for own, n in zip(box, counts, strict=True))
        ramps = [
            np.minimum(np.minimum(np.arange(n) + 0.5, n - np.arange(n) - 0.5) * step / (2 * overlap), 1) for n in counts
        ]
        weight = reduce(np.multiply.outer, ramps)[..., None]
        weights[nodes] += weight
        sums[nodes] += 0 if (fit := fits[str(box)]) is None else weight * fit
    inner = tuple(slice(max(length - 1, 1)) for length in shape)
    field = np.pad(sums[inner] / weights[inner], [*((0, int(length > 1)) for length in shape), (0, 0)], "edge")
    header = grid.sampled([0] * 3, [step if length > 1 else 1 for length in grid.shape], shape).header()
    chain = _core.Transform(grid.dimension)
    chain.add_field(header.borrowing(field[None], "float32", True, False), "field")
    chain.add(warp.chain)
    return chain, {"level": level, "blocks": len(boxes), "corrected": sum(fit is not None for fit in fits.values())}
