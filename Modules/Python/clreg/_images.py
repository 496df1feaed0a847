"""Between the callers' kinds of image and the core's."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import SimpleITK as sitk
from numpy.typing import DTypeLike, NDArray

from . import _core, _files
from ._execution import naming, warn

AnyImage: TypeAlias = Any
"""A SimpleITK image, an itk image, a NumPy array, or a path."""

Kind: TypeAlias = Literal["sitk", "itk", "numpy"]


@dataclass(frozen=True)
class Place:
    """As ITK has it, with x first."""

    origin: Sequence[float]
    spacing: Sequence[float]
    direction: NDArray[np.float64]

    @staticmethod
    def of(image: AnyImage) -> "Place":
        origin = tuple(image.GetOrigin())
        direction = image["direction"][::-1, ::-1] if is_itk(image) else image.GetDirection()
        return Place(origin, tuple(image.GetSpacing()), np.reshape(direction, (len(origin), len(origin))))

    @staticmethod
    def from_rows(rows: Sequence[Sequence[float]], dimension: int) -> "Place":
        matrix = np.array(rows)[:dimension]
        spacing = np.linalg.norm(matrix[:, :dimension], axis=0)
        return Place(matrix[:, 3].tolist(), spacing.tolist(), matrix[:, :dimension] / spacing)

    def rows(self) -> list[list[float]]:
        return rows_of(self.direction * self.spacing, self.origin)


def rows_of(matrix: NDArray[np.float64], offset: Sequence[float]) -> list[list[float]]:
    """The core's form of a map, from its first three axes."""
    axes = min(len(offset), 3)
    rows = np.eye(3, 4)
    rows[:axes, :axes] = matrix[:axes, :axes]
    rows[:axes, 3] = offset[:axes]
    return list(rows.tolist())


def is_path(thing: object) -> bool:
    return isinstance(thing, str | os.PathLike)


def is_itk(thing: object) -> bool:
    return type(thing).__module__.startswith("itk.")


def kind_of(image: AnyImage) -> Kind:
    return "numpy" if isinstance(image, np.ndarray) else "itk" if is_itk(image) else "sitk"


def name_of(thing: Any, role: str) -> str:  # noqa: ANN401
    return str(os.fspath(thing)) if is_path(thing) else role


def type_name(pixel_type: DTypeLike | None) -> str | None:
    return None if pixel_type is None else pixel_type if isinstance(pixel_type, str) else np.dtype(pixel_type).name


def _grid(size: Sequence[int], place: Place) -> _core.Image:
    if not 2 <= len(size) <= 4:
        raise _core.InputError(f"is {len(size)}-D, not 2-D or 3-D")
    return _core.Image(min(len(size), 3), [*size, 1][:3], place.rows())


class _Owner:
    """Keeps an image alive for as long as an array views its pixels."""

    def __init__(self, image: AnyImage, view: NDArray[Any]) -> None:
        self.image = image
        self.__array_interface__ = view.__array_interface__


def _pixels_and_place(image: AnyImage, has_vectors: bool) -> tuple[NDArray[Any], Place]:
    if isinstance(image, np.ndarray):
        axes = image.ndim - has_vectors
        return image, Place([0] * axes, [1] * axes, np.eye(axes))
    if is_itk(image):
        place = Place.of(image)
        first = tuple(image.TransformIndexToPhysicalPoint(image.GetBufferedRegion().GetIndex()))
        view = sys.modules["itk"].array_view_from_image(image)
        return np.asarray(_Owner(image, view)), Place(first, place.spacing, place.direction)
    if isinstance(image, sitk.Image):
        own = sitk.Image(image)  # Shares the pixels until the caller writes to them.
        return np.asarray(_Owner(own, sitk.GetArrayViewFromImage(own))), Place.of(image)
    raise TypeError(f"an image must be SimpleITK's, itk's, a NumPy array or a path, not {type(image).__name__}")


def _luminance(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.shape[-1] not in (3, 4) or pixels.dtype.kind != "u":
        raise _core.InputError(f"has {pixels.shape[-1]} values in each voxel, not one")
    grey = 0.2125 * pixels[..., 0] + 0.7154 * pixels[..., 1] + 0.0721 * pixels[..., 2]
    return np.asarray(np.rint(grey), dtype=pixels.dtype)


def _place_on(like: _core.Image, pixels: NDArray[Any]) -> Place:
    shape = tuple(like.size[: like.dimension])[::-1]
    if pixels.shape != shape:
        raise _core.InputError(f"is an array of shape {pixels.shape}, where its image has {shape}")
    return Place.from_rows(like.rows, like.dimension)


def _borrowed(pixels: NDArray[Any], place: Place, takes_vectors: bool, takes_series: bool) -> _core.Image:
    axes = len(place.origin)
    if pixels.ndim > axes and not takes_vectors:
        pixels = _luminance(pixels)
    grid = _grid(pixels.shape[:axes][::-1], place)
    if axes == 4 and pixels.shape[0] > 1 and not takes_series:
        raise _core.InputError("is 4-D, a series of volumes, which only apply takes; extract one")
    native = np.dtype(np.uint8) if pixels.dtype == bool else pixels.dtype.newbyteorder("=")
    pixels = np.require(pixels, native, ["C", "A"])
    shape = (pixels.shape[0] if axes == 4 else 1, *grid.size[::-1], -1)
    if axes == 4:
        grid.volume_spacing = place.spacing[3]
    return grid.borrowing(pixels.reshape(shape), native.name, pixels.ndim > axes)


def to_core(
    image: AnyImage,
    role: str,
    *,
    takes_vectors: bool = False,
    takes_series: bool = False,
    has_vectors: bool = False,
    like: _core.Image | None = None,
) -> _core.Image:
    """Shares the pixels where their layout allows.

    `has_vectors` says that an array's last axis is not space, and `like` is the image on whose grid an array lies.
    """
    name = name_of(image, role)
    with naming(name):
        image, warning = _files.read_image(name) if is_path(image) else (image, "")
        pixels, place = _pixels_and_place(image, has_vectors)
        if like is not None and isinstance(image, np.ndarray):
            place = _place_on(like, pixels)
        borrowed = _borrowed(pixels, place, takes_vectors, takes_series)
    borrowed.warning = warning
    return borrowed


def checked(
    image: AnyImage, role: str = "image", *, takes_vectors: bool = False, like: _core.Image | None = None
) -> _core.Image:
    """The same, and warns of what reading it found."""
    borrowed = to_core(image, role, takes_vectors=takes_vectors, like=like)
    warn(borrowed.warning)
    return borrowed


def grid_of(image: AnyImage, role: str) -> _core.Image:
    name = name_of(image, role)
    with naming(name):
        if is_path(image):
            header = _files.read_header(name) if os.path.isfile(name) else _files.read_image(name)[0]
            return _grid(header.GetSize(), Place.of(header))
        pixels, place = _pixels_and_place(image, False)
        return _grid(pixels.shape[: len(place.origin)][::-1], place)


def stock_image(pixels: NDArray[Any], place: Place, kind: Kind) -> AnyImage:
    is_vector = pixels.ndim > len(place.origin)
    if kind == "itk":
        itk = sys.modules["itk"]
        image = itk.image_from_array(pixels, is_vector=is_vector)
        image.SetDirection(itk.matrix_from_array(np.ascontiguousarray(place.direction)))
    else:
        image = sitk.GetImageFromArray(pixels, isVector=is_vector)
        image.SetDirection(place.direction.ravel().tolist())
    image.SetOrigin(place.origin)
    image.SetSpacing(place.spacing)
    return image


def from_core(image: _core.Image, kind: Kind) -> AnyImage:
    pixels = image.pixels()
    pixels = pixels if image.volumes > 1 else pixels[0] if image.dimension == 3 else pixels[0, 0]
    pixels = pixels if image.is_vector else pixels[..., 0]
    if kind == "numpy":
        return pixels
    place = Place.from_rows(image.rows, image.dimension)
    if image.volumes > 1:
        direction = np.eye(4)
        direction[:3, :3] = place.direction
        place = Place([*place.origin, 0], [*place.spacing, image.volume_spacing], direction)
    return stock_image(pixels, place, kind)
