"""Images that are read a box at a time: OME-Zarr through zarr, and tiled TIFF through tifffile."""

import importlib.util
import itertools
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._images import Spacing, is_path

Box: TypeAlias = tuple[slice, ...]
"""Along z, y and x."""

_MILLIMETRES = {
    "angstrom": 1e-7,
    "nanometer": 1e-6,
    "micrometer": 1e-3,
    "millimeter": 1,
    "centimeter": 10,
    "meter": 1e3,
}
_SECONDS = {"microsecond": 1e-6, "millisecond": 1e-3, "second": 1, "minute": 60, "hour": 3600, "day": 86400}
_LARGEST_WHOLE_TIFF = 2**30  # In bytes, of one that is no pyramid.


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, ...]
    """Along z, y and x."""
    to_world: NDArray[np.float64]
    """4 x 4, from x, y and z."""
    dimension: int

    @staticmethod
    def of(image: _core.Image) -> "Grid":
        return Grid(tuple(image.size[::-1]), np.vstack([image.rows, [0, 0, 0, 1]]), image.dimension)

    @property
    def spacing(self) -> NDArray[np.float64]:
        """Along z, y and x."""
        return np.array(np.linalg.norm(self.to_world[:3, 2::-1], axis=0))

    @property
    def whole(self) -> Box:
        return tuple(slice(0, length) for length in self.shape)

    def sampled(self, first: Sequence[float], steps: Sequence[float], shape: Sequence[int]) -> "Grid":
        """Another grid, which is given in this one's voxels along z, y and x."""
        to_own = np.diag([*steps[::-1], 1.0])
        to_own[:3, 3] = first[::-1]
        return Grid(tuple(map(int, shape)), self.to_world @ to_own, self.dimension)

    def part(self, box: Box) -> "Grid":
        return self.sampled([side.start for side in box], [1] * 3, [side.stop - side.start for side in box])

    def shrunk(self, factors: Sequence[int]) -> "Grid":
        shape = [-(-length // factor) for length, factor in zip(self.shape, factors, strict=True)]
        return self.sampled([(factor - 1) / 2 for factor in factors], factors, shape)

    def halving(self) -> list[int]:
        """The factors for a pyramid's next level. Thick slices wait until the pixels are as wide."""
        finest = min((step for step, n in zip(self.spacing, self.shape, strict=True) if n > 1), default=1)
        return [2 if n > 1 and step < 1.5 * finest else 1 for step, n in zip(self.spacing, self.shape, strict=True)]

    def boxes(self, size: Sequence[int]) -> list[Box]:
        sides = zip(self.shape, size, strict=True)
        return list(
            itertools.product(*([slice(n, min(n + step, end)) for n in range(0, end, step)] for end, step in sides))
        )

    def header(self) -> _core.Image:
        return _core.Image(self.dimension, self.shape[::-1], self.to_world[:3].tolist())


@dataclass(frozen=True)
class Pyramid:
    """It travels to workers, each of which opens the file for itself."""

    name: str
    grids: list[Grid]
    """Finest first."""
    dtype: np.dtype[Any]
    axes: str
    """Of the stored arrays, among t, c, z, y and x."""
    frames: int = 1
    channels: int = 1
    is_colour: bool = False
    frame_step: float = 1
    holds_labels: bool = False
    has_unit: bool = True
    display: dict[str, Any] | None = None
    """OME-Zarr's names and colours of the channels."""
    arrays: list[tuple[str, str | int]] = field(default_factory=list)
    """For each level, an absolute path with its array in a Zarr group or its level in a TIFF file."""
    stamp: object = None
    """Changes with the file."""
    held: NDArray[Any] | None = None
    """The pixels, where there is no such file."""

    @staticmethod
    def of(name: str, image: _core.Image) -> "Pyramid":
        pixels = image.pixels()
        kind = (image.volumes, pixels.shape[-1], image.is_colour, image.volume_spacing, image.holds_labels)
        return Pyramid(name, [Grid.of(image)], pixels.dtype, "tzyxc", *kind, held=pixels)

    def read(self, level: int, frame: int, box: Box) -> NDArray[Any]:
        """With the axes z, y, x and channel."""
        chosen = {"t": slice(frame, frame + 1), "c": slice(None), **dict(zip("zyx", box, strict=True))}
        try:
            array = _open(*self.arrays[level], self.stamp) if self.held is None else self.held
            pixels = np.asarray(array[tuple(chosen[axis] for axis in self.axes)])
        except MemoryError:
            raise
        except Exception as error:  # Each codec has errors of its own.
            cause = " ".join(str(error).split())
            place = f"{box[2].start}, {box[1].start} of level {level}"
            raise _core.InputError(f"{self.name}: is cut short or damaged after pixel {place}: {cause}") from None
        axes = self.axes + "".join(axis for axis in "tzyxc" if axis not in self.axes)
        pixels = pixels.reshape(pixels.shape + (1,) * (5 - pixels.ndim)).transpose([axes.index(n) for n in "tzyxc"])
        return np.ascontiguousarray(pixels[0], self.dtype)

    def header(self) -> _core.Image:
        """Of the finest level."""
        header = self.grids[0].header()
        header.is_placed = False
        return header

    def image(self, grid: Grid, pixels: NDArray[Any]) -> _core.Image:
        """Of pixels like its own, with or without a first axis for the frames."""
        header = grid.header()
        header.is_placed, header.holds_labels, header.volume_spacing = False, self.holds_labels, self.frame_step
        whole = pixels.reshape(-1, *pixels.shape[-4:])
        image = header.borrowing(whole, pixels.dtype.name, self.channels > 1, self.is_colour)
        image.has_channels = self.channels > 1 and not self.is_colour
        return image


@lru_cache(maxsize=32)
def _open(path: str, part: str | int, _stamp: object) -> Any:  # noqa: ANN401
    import tifffile
    import zarr

    if isinstance(part, str):
        return zarr.open_array(path, path=part, mode="r")
    return zarr.open_array(tifffile.imread(path, aszarr=True, level=part), mode="r")


def names_zarr(path: object) -> bool:
    if not isinstance(path, str | os.PathLike):
        return False
    return Path(path).suffix.lower() == ".zarr" or any(Path(path, own).is_file() for own in (".zgroup", "zarr.json"))


def check_extra(name: object) -> None:
    if not _has_extra():
        raise _core.InputError(f"{name}: needs the extra itk-clregistration[slides]")


def _has_extra() -> bool:
    return all(map(importlib.util.find_spec, ("zarr", "tifffile", "tqdm")))


def files_of(path: str) -> Iterator[str]:
    yield from [path] if os.path.isfile(path) else []
    for folder, _, names in sorted(os.walk(path)):
        yield from (os.path.join(folder, name) for name in sorted(names))


def stamp_of(path: str) -> int:
    """Reading a slide to know it would take as long as warping it. No write or rename leaves all of these alone."""
    return hash(tuple((s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in map(os.stat, files_of(path))))


def _placing(transformations: list[dict[str, Any]], axes: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    scale, shift = np.ones(axes), np.zeros(axes)
    for step in transformations:
        if step["type"] == "scale":
            scale, shift = scale * step["scale"], shift * step["scale"]
        elif step["type"] == "translation":
            shift = shift + step["translation"]
        elif step["type"] != "identity":
            raise ValueError(f"it is placed by a {step['type']}")
    return scale, shift


def _axes_of(name: str, described: list[Any]) -> tuple[str, NDArray[np.float64]]:
    """Their letters, and their units in millimetres or seconds."""
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in described]
    letters = [{"time": "t", "channel": "c"}.get(axis.get("type", ""), axis["name"].lower()) for axis in axes]
    if len(set(letters)) < len(letters) or not {"y", "x"} <= set(letters) <= set("tczyx"):
        raise _core.InputError(
            f"{name}: the order of its axes, {letters}, is unknown; name them among t, c, z, y and x"
        )
    known = {"": 1.0, **_MILLIMETRES, **_SECONDS}
    units = ["" if letter == "c" else axis.get("unit") or "" for axis, letter in zip(axes, letters, strict=True)]
    if unknown := set(units) - set(known):
        raise _core.InputError(f"{name}: its unit '{unknown.pop()}' is unknown")
    return "".join(letters), np.array([known[unit] for unit in units], np.float64)


def _zarr_pyramid(name: str) -> Pyramid:
    import zarr

    path = os.path.abspath(name)
    group = zarr.open_group(path, mode="r")
    facts: Any = group.attrs.get("ome", group.attrs)
    if "bioformats2raw.layout" in facts and "multiscales" not in facts:
        if "1" in group:
            raise _core.InputError(f"{name}: holds several images; name one, as {name}/0")
        return _zarr_pyramid(os.path.join(name, "0"))
    scales = facts["multiscales"][0]
    axes, units = _axes_of(name, scales.get("axes", []))
    stamp = stamp_of(path)
    grids: list[Grid] = []
    for level in scales["datasets"]:
        sizes = dict(zip(axes, _open(path, level["path"], stamp).shape, strict=True))
        steps = [*level.get("coordinateTransformations", []), *scales.get("coordinateTransformations", [])]
        if not steps and len(scales["datasets"]) > 1:
            raise ValueError("its levels have no scale")
        scale, shift = (dict(zip(axes, part * units, strict=True)) for part in _placing(steps, len(axes)))
        space = "xyz" if sizes.get("z", 1) > 1 or (grids and grids[0].dimension == 3) else "xy"
        to_world = np.diag([*(scale[axis] for axis in space), 1, 1][:4])
        to_world[: len(space), 3] = [shift[axis] for axis in space]
        grids.append(Grid(tuple(sizes.get(axis, 1) for axis in "zyx"), to_world, len(space)))
    dtype = np.dtype(_open(path, scales["datasets"][0]["path"], stamp).dtype).newbyteorder("=")
    return Pyramid(
        name,
        grids,
        np.dtype(np.uint8) if dtype.kind == "b" else dtype,
        axes,
        sizes.get("t", 1),
        sizes.get("c", 1),
        is_colour=sizes.get("c") == 3 and dtype == np.uint8,
        frame_step=float(scale.get("t", 1)),
        holds_labels="image-label" in facts,
        has_unit=any(isinstance(axis, dict) and axis.get("unit") in _MILLIMETRES for axis in scales["axes"]),
        display=facts.get("omero"),
        arrays=[(path, level["path"]) for level in scales["datasets"]],
        stamp=stamp,
    )


def _tiff_pyramid(name: str) -> Pyramid | None:
    """None for a file that the command's reader should take whole."""
    import tifffile

    with tifffile.TiffFile(name) as file:
        series, page = file.series[0], file.pages.first
        is_plain = page.photometric in (1, 2, 6) and page.tags.valueof("Orientation", 1) == 1
        if not is_plain or (len(series.levels) == 1 and series.nbytes <= _LARGEST_WHOLE_TIFF):
            return None
        shapes, letters, dtype = [level.shape for level in series.levels], series.axes, np.dtype(series.dtype)
    header = _core.Context({}).read_grid(name)  # So that the scale is the command's.
    axes = letters.lower().translate(str.maketrans("sqi", "czz"))
    if len(set(axes)) < len(axes) or not set(axes) <= set("tczyx"):
        raise _core.InputError(f"{name}: the order of its axes, {letters}, is unknown")
    sizes = [dict(zip(axes, shape, strict=True)) for shape in shapes]
    finest, grids = Grid.of(header), []
    if sizes[0].get("z", 1) == 1:
        finest = replace(finest, to_world=np.vstack([finest.to_world[:2], np.eye(4)[2:]]), dimension=2)
    for own in sizes:
        shape = [own.get(axis, 1) for axis in "zyx"]
        # A level that is a whole factor smaller may have gained or lost part of a pixel at its far edge.
        factors = [
            round(a / b) if abs(a / max(round(a / b), 1) - b) < 1 else a / b
            for a, b in zip(finest.shape, shape, strict=True)
        ]
        grids.append(finest.sampled([(factor - 1) / 2 for factor in factors], factors, shape))
    path = os.path.abspath(name)
    kind = (sizes[0].get("t", 1), sizes[0].get("c", 1), page.photometric != 1, header.volume_spacing)
    arrays: list[tuple[str, str | int]] = [(path, level) for level in range(len(grids))]
    return Pyramid(name, grids, dtype.newbyteorder("="), axes, *kind, arrays=arrays, stamp=stamp_of(path))


def pyramid_at(image: Any, spacing: Spacing) -> Pyramid | None:  # noqa: ANN401
    """None for anything but the path of an OME-Zarr, or of a TIFF file that is pyramidal or very large."""
    is_tiff = is_path(image) and Path(image).suffix.lower() in (".tif", ".tiff", ".btf", ".svs", ".qptiff")
    if names_zarr(image):
        check_extra(image)
    elif not (is_tiff and os.path.isfile(image) and _has_extra()):
        return None
    try:
        pyramid = (_tiff_pyramid if is_tiff else _zarr_pyramid)(os.fspath(image))
    except _core.InputError:
        raise
    except Exception as error:  # Any part of the description may be missing, or of another type.
        if is_tiff:
            return None  # The command's reader names the cause.
        cause = " ".join(repr(error).split())
        raise _core.InputError(f"{image}: is no OME-Zarr image of version 0.4 or 0.5, or is damaged: {cause}") from None
    if pyramid is None or spacing is None:
        return pyramid
    finest = pyramid.grids[0]
    if np.size(spacing) not in (1, finest.dimension):
        raise _core.InputError(f"spacing: needs one number, or one for each of the {finest.dimension} axes of {image}")
    change = np.diag([*np.resize(spacing, finest.dimension), 1, 1][:4]) @ np.linalg.inv(finest.to_world)
    return replace(
        pyramid, has_unit=True, grids=[replace(grid, to_world=change @ grid.to_world) for grid in pyramid.grids]
    )


def bytes_of(pyramid: Pyramid, shape: Sequence[int]) -> int:
    return math.prod(shape) * pyramid.channels * pyramid.dtype.itemsize


def shrunk(pixels: NDArray[Any], factors: Sequence[int], holds_labels: bool) -> NDArray[Any]:
    """Means of boxes along z, y and x or, of labels, one of each."""
    padding = [(0, -length % factor) for length, factor in zip(pixels.shape, [*factors, 1], strict=True)]
    pixels = np.pad(pixels, padding, "edge") if np.any(padding) else pixels
    if holds_labels:
        return pixels[tuple(slice((factor - 1) // 2, None, factor) for factor in factors)]
    sums = pixels
    for axis, factor in enumerate(factors):
        parts = [sums[(slice(None),) * axis + (slice(n, None, factor),)] for n in range(factor)]
        sums = sum(parts[1:], parts[0].astype(np.result_type(pixels.dtype, np.float32))) if factor > 1 else sums
    means = sums / math.prod(factors)
    return np.asarray(means if pixels.dtype.kind == "f" else np.rint(means), pixels.dtype)
