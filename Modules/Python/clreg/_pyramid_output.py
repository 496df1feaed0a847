"""A pyramid that is written block by block, goes on where it was stopped, and appears whole."""

import glob
import hashlib
import itertools
import os
import pickle
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._blocks import BoxWarp, block_of
from ._cluster import Workers
from ._pyramids import Box, Grid, Pyramid, names_zarr, shrunk

_TILE = 512
_MAKER = "CLRegistration"


def _is_own_zarr(path: Path) -> bool:
    return (path / ".zattrs").is_file() and f'"{_MAKER}"'.encode() in (path / ".zattrs").read_bytes()


def check_output(output: str, inputs: list[str], overwrite: bool, grid: Grid) -> None:
    path = Path(output).resolve()
    for name in inputs:
        if path.is_relative_to(Path(name).resolve()) or Path(name).resolve().is_relative_to(path):
            raise _core.InputError(f"{output}: would replace or change the input {name}; name another output")
    if path.exists() and path.is_dir() != names_zarr(output):
        raise _core.InputError(f"{output}: is a {'folder, not a file' if path.is_dir() else 'file, not a folder'}")
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o200):
        raise _core.InputError(f"{output}: is protected from writing; allow that, or name another output")
    if path.is_dir() and any(path.iterdir()) and not overwrite:
        own = {".zattrs", ".zgroup", *map(str, range(64))}
        if not _is_own_zarr(path) or not {entry.name for entry in path.iterdir()} <= own:
            cause = "was not written by an earlier run of this command, and would be lost"
            raise _core.InputError(f"{output}: {cause}; name another output, or give overwrite=True")
    if not np.allclose(grid.to_world[:3, :3] / grid.spacing[::-1], np.eye(3), atol=1e-9):
        raise _core.InputError(f"{output}: this format cannot hold the reference's direction; write .nii.gz")


def _description(pyramid: Pyramid) -> dict[str, Any]:
    """OME-Zarr 0.4, which most viewers read. An image in pixels has no unit."""
    has_unit = pyramid.has_unit
    space = {"type": "space", **({"unit": "micrometer"} if has_unit else {})}
    kinds = {"t": {"type": "time", "unit": "second"}, "c": {"type": "channel"}, "z": space, "y": space, "x": space}

    def along_axes(values: NDArray[np.float64], time: float, channel: float) -> list[float]:
        named = dict(
            zip("tczyx", [time, channel, *(values * (1000 if has_unit else 1)).round(12).tolist()], strict=True)
        )
        return [named[axis] for axis in pyramid.axes]

    datasets = [
        {
            "path": str(level),
            "coordinateTransformations": [
                {"type": "scale", "scale": along_axes(grid.spacing, pyramid.frame_step, 1)},
                {"type": "translation", "translation": along_axes(grid.to_world[2::-1, 3], 0, 0)},
            ],
        }
        for level, grid in enumerate(pyramid.grids)
    ]
    axes = [{"name": axis, **kinds[axis]} for axis in pyramid.axes]
    method = {"type": "nearest" if pyramid.holds_labels else "mean", "metadata": {"method": _MAKER}}
    facts: dict[str, Any] = {"multiscales": [{"version": "0.4", "axes": axes, "datasets": datasets, **method}]}
    if pyramid.display:
        facts["omero"] = pyramid.display
    elif pyramid.is_colour and pyramid.dtype == np.uint8 and pyramid.channels == 3:
        window = {"min": 0, "max": 255, "start": 0, "end": 255}
        colours = {"red": "FF0000", "green": "00FF00", "blue": "0000FF"}
        channels = [{"label": name, "color": code, "window": window, "active": True} for name, code in colours.items()]
        facts["omero"] = {"channels": channels, "rdefs": {"model": "color"}}
    return facts | ({"image-label": {"version": "0.4"}} if pyramid.holds_labels and pyramid.channels == 1 else {})


def _create(pyramid: Pyramid, folder: Path) -> None:
    import zarr

    group = zarr.open_group(folder, mode="w", zarr_format=2, attributes=_description(pyramid))
    for level, grid in enumerate(pyramid.grids):
        shape = dict(zip("tczyx", (pyramid.frames, pyramid.channels, *grid.shape), strict=True))
        tile = (1, _TILE, _TILE) if pyramid.grids[0].shape[0] == 1 else (32, 128, 128)
        chunk = dict(zip("tczyx", (1, 1, *tile), strict=True))
        group.create_array(
            str(level),
            shape=[shape[axis] for axis in pyramid.axes],
            chunks=[chunk[axis] for axis in pyramid.axes],
            dtype=pyramid.dtype,
            compressors={"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1},
            chunk_key_encoding={"name": "v2", "separator": "/"},
        )


@dataclass(frozen=True)
class _Block:
    level: int
    frame: int
    box: Box

    def mark(self, folder: Path) -> Path:
        """A file that says that it is written, and holds its notes."""
        return folder / "done" / "-".join(map(str, (self.level, self.frame, *(side.start for side in self.box))))


def _write_block(warp: BoxWarp, pyramid: Pyramid, folder: Path, where: Mapping[str, Any], block: _Block) -> None:
    import zarr

    notes: set[str] = set()
    if block.level == 0:
        pixels = warp(where, block.frame, pyramid.grids[0].part(block.box), notes)
    else:
        finer = pyramid.grids[block.level - 1]
        sides = zip(block.box, finer.halving(), finer.shape, strict=True)
        box = tuple(slice(side.start * factor, min(side.stop * factor, end)) for side, factor, end in sides)
        pixels = shrunk(pyramid.read(block.level - 1, block.frame, box), finer.halving(), pyramid.holds_labels)
    chosen = dict(zip("tczyx", (slice(block.frame, block.frame + 1), slice(None), *block.box), strict=True))
    stored = np.moveaxis(pixels, -1, 0)[None][tuple(slice(None) if axis in pyramid.axes else 0 for axis in "tczyx")]
    zarr.open_array(folder / "image", path=str(block.level), mode="r+")[tuple(chosen[n] for n in pyramid.axes)] = stored
    block.mark(folder).with_suffix(".new").write_text("\n".join(notes), "utf-8")
    block.mark(folder).with_suffix(".new").replace(block.mark(folder))


def _write_tiff(pyramid: Pyramid, path: Path, workers: Workers, share: float) -> None:
    import tifffile

    channels: list[slice | int] = [slice(None)] if pyramid.is_colour else [*range(pyramid.channels)]
    planes = list(itertools.product(range(pyramid.frames), channels, range(pyramid.grids[0].shape[0])))

    def tiles(level: int) -> Iterator[NDArray[Any]]:
        boxes = replace(pyramid.grids[level], shape=(1, *pyramid.grids[level].shape[1:])).boxes((1, _TILE, 16 * _TILE))
        for n, ((frame, channel, z), (_, rows, columns)) in enumerate(itertools.product(planes, boxes)):
            strip = pyramid.read(level, frame, (slice(z, z + 1), rows, columns))[0, :, :, channel]
            yield from (np.ascontiguousarray(strip[:, x : x + _TILE]) for x in range(0, strip.shape[1], _TILE))
            workers.tell(share + (1 - share) * (1 - 4.0**-level * (1 - 0.75 * n / len(planes) / len(boxes))))

    finest = pyramid.grids[0]
    facts: dict[str, Any] = {"axes": "TZYXS" if pyramid.is_colour else "TCZYX", "Creator": _MAKER}
    if not np.all(finest.spacing[-finest.dimension :] == 1):
        facts |= {
            f"PhysicalSize{axis}": round(1000 * float(step), 12)
            for axis, step in zip("XYZ"[: finest.dimension], finest.spacing[::-1], strict=False)
        }
    facts |= {"TimeIncrement": pyramid.frame_step} if pyramid.frames > 1 else {}
    with tifffile.TiffWriter(path, bigtiff=True, ome=True) as file:
        for level, grid in enumerate(pyramid.grids):
            shape = (*grid.shape, pyramid.channels) if pyramid.is_colour else (pyramid.channels, *grid.shape)
            file.write(
                tiles(level),
                shape=(pyramid.frames, *shape),
                dtype=pyramid.dtype,
                tile=(_TILE, _TILE),
                photometric="rgb" if pyramid.is_colour else "minisblack",
                compression="zlib",
                compressionargs={"level": 1},
                maxworkers=os.cpu_count(),
                buffersize=2**26,
                **({"subfiletype": 1} if level else {"subifds": len(pyramid.grids) - 1, "metadata": facts}),
            )
    if np.any(origin := finest.to_world[:3, 3]):
        place = " ".join(f'{axis}="{float(at)!r}" {axis}Unit="mm"' for axis, at in zip("XYZ", origin, strict=True))
        label = f'<StageLabel Name="{_MAKER} origin" {place}/><Pixels '
        tifffile.tiffcomment(path, str(tifffile.tiffcomment(path)).replace("<Pixels ", label, 1))


def _planned(warp: BoxWarp, grid: Grid, is_tiff: bool) -> Pyramid:
    """A TIFF's levels all have the same slices."""
    grids = [grid]
    while max(grids[-1].shape) > _TILE:
        grids.append(grids[-1].shrunk(grids[-1].halving()))
    source = warp.source
    lengths = (source.frames, source.channels, grid.dimension - 1, 2, 2)
    axes = "".join(axis for axis, length in zip("tczyx", lengths, strict=True) if length > 1)
    kept = [one for one in grids if not is_tiff or one.shape[0] == grid.shape[0]]
    return replace(source, grids=kept, dtype=warp.dtype, axes=axes, held=None)


def write_pyramid(warp: BoxWarp, grid: Grid, has_unit: bool, output: str, workers: Workers) -> set[str]:
    """Returns the notes of all blocks. The work lies in a hidden folder beside the output, named after all it needs."""
    path, is_tiff = Path(output).resolve(), not names_zarr(output)
    job = (
        _core.version,
        warp.source.stamp,
        warp.source.held,
        warp.source.grids,
        warp.chain.steps(),
        warp.options,
        grid,
    )
    folder = path.with_name(f".{path.name}.clreg-{hashlib.sha256(pickle.dumps(job)).hexdigest()[:16]}")
    for other in path.parent.glob(f".{glob.escape(path.name)}.clreg-*"):
        if other != folder or not (other / "image").is_dir() or not (other / "done").is_dir():
            shutil.rmtree(other)
    pyramid = _planned(warp, grid, is_tiff)
    arrays: list[tuple[str, str | int]] = [(str(folder / "image"), str(n)) for n in range(len(pyramid.grids))]
    pyramid = replace(pyramid, name=output, has_unit=has_unit, arrays=arrays, stamp=os.urandom(8))
    if not folder.exists():
        _create(pyramid, folder / "image")
        (folder / "done").mkdir()
    levels = [
        [_Block(level, frame, box) for frame in range(pyramid.frames) for box in own.boxes(block_of(grid))]
        for level, own in enumerate(pyramid.grids)
    ]
    done, each = 0, (0.6 if is_tiff else 1) / sum(map(len, levels))
    for blocks in levels:
        left = [block for block in blocks if not block.mark(folder).exists()]
        done += len(blocks)
        for _ in workers.results(
            partial(_write_block, warp, pyramid, folder), left, ((done - len(left)) * each, done * each)
        ):
            pass
    notes = {note for block in levels[0] for note in block.mark(folder).read_text("utf-8").splitlines()}
    if is_tiff:
        _write_tiff(pyramid, folder / "image.tif", workers, done * each)
    elif path.exists():
        path.replace(folder / "replaced")
    (folder / ("image.tif" if is_tiff else "image")).replace(path)
    shutil.rmtree(folder)
    return notes


def discard_unfinished(output: str) -> None:
    path = Path(output).resolve()
    for folder in path.parent.glob(f".{glob.escape(path.name)}.clreg-*"):
        shutil.rmtree(folder, ignore_errors=True)
