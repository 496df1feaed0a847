"""Resampling of an image that is larger than memory, one box of the output at a time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import Call, given
from ._cluster import Workers
from ._pyramids import Box, Grid, Pyramid, bytes_of, shrunk

FITTING_VOXELS = 2**24
"""Of a level that is taken into memory whole."""

_MOST_READ_BYTES = 2**27
_MARGIN = 16  # Voxels that any interpolation may read around a point. A B-spline's prefilter falls to 1e-9 there.
_LONGEST_PROBE_STEP = 16


def block_of(grid: Grid) -> tuple[int, int, int]:
    return (1, 2048, 2048) if grid.shape[0] == 1 else (64, 256, 256)


def _shrunk_box(source: Pyramid, level: int, factors: list[int], _where: object, box: Box) -> NDArray[Any]:
    return shrunk(source.read(level, 0, box), factors, source.holds_labels)


def overview_of(source: Pyramid, workers: Workers) -> tuple[Grid, NDArray[Any]]:
    """The first frame on its finest level that fits, which is made from the coarsest if there is none."""
    for level, grid in enumerate(source.grids):
        if math.prod(grid.shape) <= FITTING_VOXELS:
            return grid, source.read(level, 0, grid.whole)
    factors = [1, 1, 1]
    while math.prod((small := grid.shrunk(factors)).shape) > FITTING_VOXELS:
        factors = [a * b for a, b in zip(factors, small.halving(), strict=True)]
    pixels = np.empty((*small.shape, source.channels), source.dtype)
    boxes = grid.boxes(np.maximum(block_of(grid), factors).tolist())
    for box, part in workers.results(partial(_shrunk_box, source, level, factors), boxes, (0, 0)):
        pixels[tuple(slice(side.start // n, -(-side.stop // n)) for side, n in zip(box, factors, strict=True))] = part
    return small, pixels


def _busy_parts(source: Pyramid, small: Grid, overview: NDArray[Any]) -> NDArray[Any]:
    """Boxes of the finest level, side by side, around the strongest edges in each part of the overview."""
    finest = source.grids[0]
    size = np.minimum(finest.shape, (1, 256, 256) if finest.dimension == 2 else (16, 64, 64))
    parts = []
    for box in small.boxes([-(-length // 3) for length in small.shape]):
        values = np.nan_to_num(overview[box][..., 0].astype(np.float32))
        edges = np.abs(np.diff(values, append=values[..., -1:]))
        place = np.add(np.unravel_index(edges.argmax(), edges.shape), [side.start for side in box])
        centre = (np.linalg.inv(finest.to_world) @ small.to_world @ [*place[::-1], 1])[2::-1]
        first = np.clip(np.rint(centre - size / 2).astype(int), 0, finest.shape - size)
        parts.append(source.read(0, 0, tuple(map(slice, first.tolist(), (first + size).tolist()))))
    return np.concatenate(parts, axis=2)


def with_defaults(source: Pyramid, options: Mapping[str, Any], workers: Workers) -> tuple[Pyramid, dict[str, Any]]:
    """Decides once what `apply` would decide of each block: the interpolation, and the value beyond the image."""
    context = _core.Context({"backend": "cpu"})
    small, overview = overview_of(source, workers)
    # Coarse levels may have averaged labels.
    sample = overview if small.shape == source.grids[0].shape else _busy_parts(source, small, overview)
    are_labels = _core.holds_labels(source.image(replace(small, shape=sample.shape[:3]), sample))
    chosen = given(options)
    if chosen.setdefault("interpolation", "auto").lower() == "auto":
        chosen["interpolation"] = "nearest" if are_labels else "linear"
    if "default" not in chosen:
        is_zero = are_labels and source.channels == 1
        background = 0 if is_zero else _core.background_of(context, source.image(small, overview))
        is_whole = np.dtype(chosen.get("type", source.dtype)).kind != "f"
        limits = np.iinfo(chosen.get("type", source.dtype)) if is_whole else None
        chosen["default"] = float(np.clip(round(background), limits.min, limits.max)) if limits else background
    return replace(source, holds_labels=are_labels and chosen["interpolation"].lower() in ("nearest", "label")), chosen


def displacements(where: Mapping[str, Any], chain: _core.Transform, grid: Grid) -> NDArray[np.float32]:
    """At the grid's voxels, with x first in the last axis."""
    context = Call(where).context
    context.add_transform("transform", chain)
    context.add_image("reference", grid.header())
    context.run("field", {"transform": ["transform"], "reference": "reference"}, None)
    return np.asarray(context.images[0].pixels()[0])


@dataclass(frozen=True)
class BoxWarp:
    source: Pyramid
    level: int
    chain: _core.Transform
    options: dict[str, Any]
    """As `with_defaults` gives them."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(str(self.options.get("type", self.source.dtype)))

    def _needed_box(self, where: Mapping[str, Any], grid: Grid) -> Box | None:
        """From a lattice of points that is finer than any of the transform's own, and the widest step between them."""
        own = self.source.grids[self.level]
        cells = [
            np.linalg.norm(np.array(rows)[:, : grid.dimension], axis=0).min()
            for rows, values, _ in self.chain.steps()
            if values is not None
        ]
        steps = np.clip(min(cells, default=np.inf) / 2 / grid.spacing, 1, _LONGEST_PROBE_STEP)
        counts = np.ceil((np.array(grid.shape) - 1) / steps).astype(int) + 1
        lattice = grid.sampled([0] * 3, steps.tolist(), counts.tolist())
        points = (
            np.moveaxis(np.indices(lattice.shape)[::-1], 0, -1) @ lattice.to_world[:3, :3].T + lattice.to_world[:3, 3]
        )
        points[..., : grid.dimension] += displacements(where, self.chain, lattice)
        to_index = np.linalg.inv(own.to_world)
        voxels = (points @ to_index[:3, :3].T + to_index[:3, 3])[..., ::-1]
        margin = _MARGIN + np.max([np.abs(np.diff(voxels, axis=n)).max((0, 1, 2), initial=0) for n in range(3)], axis=0)
        low = np.clip(np.floor(voxels.min((0, 1, 2)) - margin), 0, own.shape).astype(int)
        high = np.clip(np.ceil(voxels.max((0, 1, 2)) + margin) + 1, 0, own.shape).astype(int)
        return tuple(map(slice, low.tolist(), high.tolist())) if np.all(low < high) else None

    def __call__(self, where: Mapping[str, Any], frame: int, grid: Grid, notes: set[str]) -> NDArray[Any]:
        """The pixels on that grid. `notes` gets "inside" if any may lie in the image, and any clipping."""
        box = self._needed_box(where, grid)
        if box is None:
            return np.full((*grid.shape, self.source.channels), self.options["default"], self.dtype)
        notes.add("inside")
        own = self.source.grids[self.level].part(box)
        if bytes_of(self.source, own.shape) > _MOST_READ_BYTES and max(grid.shape) > 1:
            axis = int(np.argmax(grid.shape))
            halves = grid.boxes([-(-length // 2) if n == axis else length for n, length in enumerate(grid.shape)])
            return np.concatenate([self(where, frame, grid.part(half), notes) for half in halves], axis)
        pixels = self.source.read(self.level, frame, box)
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).any():  # Which no image may be.
            return np.full((*grid.shape, self.source.channels), np.nan if self.dtype.kind == "f" else 0, self.dtype)
        context = Call(where).context
        context.add_image("image", self.source.image(own, pixels))
        context.add_image("reference", grid.header())
        context.add_transform("transform", self.chain)
        named = {"image": "image", "reference": "reference", "transform": ["transform"]}
        warnings = context.run("apply", named | self.options, None)
        if any("clipped" in warning for warning in warnings):
            notes.add(f"{self.dtype} cannot hold all values, so some were clipped")
        return np.asarray(context.images[0].pixels()[0])
