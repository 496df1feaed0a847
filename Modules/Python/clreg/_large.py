"""`apply` and `register` for OME-Zarr and pyramidal TIFF."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._blocks import FITTING_VOXELS, BoxWarp, block_of, overview_of, with_defaults
from ._call import Call, given, warn
from ._cluster import Progress, Workers
from ._pyramid_output import check_output, discard_unfinished, write_pyramid
from ._pyramids import Box, Grid, Pyramid, bytes_of, check_extra, names_zarr, pyramid_at
from ._refine import refined

if TYPE_CHECKING:
    from distributed import Client

_MOST_RETURNED_BYTES = 2**28


def _where_of(call: Call) -> dict[str, Any]:
    return given({key: call.where.get(key) for key in ("backend", "device", "threads")})


def _whole(source: Pyramid, grid: Grid, read: Callable[[int], Any]) -> _core.Image:
    dimension = 3 if source.frames > 1 else grid.dimension  # A series of pictures has one slice.
    return source.image(replace(grid, dimension=dimension), np.stack([read(frame) for frame in range(source.frames)]))


def _warp_in_memory(warp: BoxWarp, grid: Grid, workers: Workers, notes: set[str]) -> _core.Image:
    def warp_box(where: Mapping[str, Any], part: tuple[int, Box]) -> tuple[Any, set[str]]:
        own: set[str] = set()
        return warp(where, part[0], grid.part(part[1]), own), own

    pixels = np.empty((warp.source.frames, *grid.shape, warp.source.channels), warp.dtype)
    parts = [(frame, box) for frame in range(len(pixels)) for box in grid.boxes(block_of(grid))]
    for (frame, box), (block, own) in workers.results(warp_box, parts, (0, 1)):
        pixels[frame][box] = block
        notes |= own
    return _whole(warp.source, grid, pixels.__getitem__)


def apply_in_blocks(
    call: Call, source: Pyramid, named: Mapping[str, Any], client: "Client | None", progress: Progress
) -> _core.Image | None:
    """`named` has the command's options. Returns the result, if it is small enough."""
    output, reference = named["output"], call.context.read_grid(named["reference"])
    check_extra(output)
    grid = Grid.of(reference)
    if grid.shape[0] == 1 and source.grids[0].dimension == 2:
        grid = Grid.of(_core.flattened(reference))
    if grid.dimension != source.grids[0].dimension:
        raise _core.InputError(
            f"{source.name}: is {5 - grid.dimension}-D, but {named['reference']} is {grid.dimension}-D"
        )
    if named["to"] or named["reorient"] or named["inverse"]:
        raise _core.InputError(f"{source.name}: is resampled in blocks, which takes none of to, reorient and inverse")
    chain = _core.Transform(grid.dimension)
    chain.add_linear(np.eye(3, 4).tolist())
    if named["transform"]:
        sides = {"fixed": named["reference"]} | {key: named[key] for key in ("fixed", "moving") if key in named}
        chain = call.run("convert", transform=named["transform"], **sides).transforms[0]
    if chain.dimension != grid.dimension:
        raise _core.InputError(f"{source.name}: is {grid.dimension}-D, but the transform is {chain.dimension}-D")
    is_small = bytes_of(source, grid.shape) * source.frames <= _MOST_RETURNED_BYTES
    is_pyramid = output is not None and (names_zarr(output) or output.lower().endswith((".tif", ".tiff")))
    inputs = [name for name in (source.name, named["reference"], *named["transform"]) if os.path.exists(name)]
    for name in inputs:
        call.context.protect(name)
    if is_pyramid:
        check_output(output, inputs, call.context.overwrites, grid)
    elif not is_small:
        raise _core.InputError(
            f"{source.name}: its result is too large for memory; give an output of .ome.zarr or .ome.tif"
        )
    if is_pyramid and not names_zarr(output) and np.dtype(named["type"] or source.dtype).name.endswith("int64"):
        raise _core.InputError(f"{output}: this format cannot hold 64-bit integers; write .ome.zarr")
    notes: set[str] = set()
    try:
        with Workers(client, _where_of(call), progress, "Warping") as workers:
            source, options = with_defaults(
                source, {key: named[key] for key in ("interpolation", "default", "type")}, workers
            )
            warp = BoxWarp(source, 0, chain, options)
            if is_pyramid:
                like = pyramid_at(named["reference"], call.spacing)
                has_unit = not np.all(grid.spacing[-grid.dimension :] == 1) and (like is None or like.has_unit)
                notes = write_pyramid(warp, grid, has_unit, output, workers)
            else:
                result = _warp_in_memory(warp, grid, workers, notes)
            workers.tell(1)
    except _core.InputError:
        discard_unfinished(output) if is_pyramid else None
        raise
    warn(
        sorted(notes - {"inside"}) if "inside" in notes else ["the output is empty: it lies wholly beyond the image"], 2
    )
    if not is_pyramid:
        call.context.save_image(result, output or "")
        return result
    if not is_small:
        return None
    if written := pyramid_at(output, None):
        return _whole(written, grid, lambda frame: written.read(0, frame, grid.whole))
    return _core.Image.read(output)


def is_fitted_on_a_level(pyramid: Pyramid | None, refine: int) -> bool:
    """A TIFF file that fits is read whole, as the command reads it."""
    return pyramid is not None and (
        refine > 0 or names_zarr(pyramid.name) or math.prod(pyramid.grids[0].shape) > FITTING_VOXELS
    )


def fitting_level(call: Call, pyramid: Pyramid, client: "Client | None") -> _core.Image:
    if pyramid.frames > 1:
        raise _core.InputError(f"{pyramid.name}: is a series of {pyramid.frames} frames, and register takes one")
    with Workers(client, _where_of(call), None, "Reading") as workers:
        return _core.fitted(pyramid.image(*overview_of(pyramid, workers)))


def refine_on_finer_levels(
    call: Call, pair: list[Pyramid], count: int, options: Mapping[str, Any], client: "Client | None", progress: Progress
) -> tuple[_core.Transform, list[dict[str, int]]]:
    """Goes on from the call's registration, on that many of the fixed image's finer levels."""
    fixed, moving = pair
    chain = call.context.registration.transform
    levels = [n for n, grid in enumerate(fixed.grids) if math.prod(grid.shape) > FITTING_VOXELS][::-1][:count]
    ends = np.cumsum([0, *(math.prod(fixed.grids[level].shape) for level in levels)])
    outcomes = []
    with Workers(client, _where_of(call), progress, "Refining") as workers:
        moving, defaults = with_defaults(moving, {"interpolation": "linear"}, workers)
        for n, level in enumerate(levels):
            misfits = [abs(math.log(grid.spacing[-1] / fixed.grids[level].spacing[-1])) for grid in moving.grids]
            warp = BoxWarp(moving, int(np.argmin(misfits)), chain, defaults)
            chain, outcome = refined(fixed, level, warp, options, workers, (ends[n] / ends[-1], ends[n + 1] / ends[-1]))
            outcomes.append(outcome)
    return chain, outcomes
