"""Between the callers' kinds of image and the core's."""

import importlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from . import _core
from ._nibabel import from_nibabel, is_nibabel, to_nibabel

AnyImage: TypeAlias = Any
"""An image of SimpleITK's, itk's or nibabel's, a NumPy array, a PyTorch tensor on the host, or a path."""

Kind: TypeAlias = Literal["sitk", "itk", "nibabel", "numpy", "torch"]
Spacing: TypeAlias = float | Sequence[float] | None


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

    def of_series(self, step: float) -> "Place":
        direction = np.eye(4)
        direction[:3, :3] = self.direction
        return Place([*self.origin, 0], [*self.spacing, step], direction)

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


def is_tensor(thing: object) -> bool:
    return "torch" in sys.modules and isinstance(thing, sys.modules["torch"].Tensor)


def is_array(thing: object) -> bool:
    return isinstance(thing, np.ndarray) or is_tensor(thing)


def untensored(thing: Any) -> Any:  # noqa: ANN401
    """A tensor as an array, and anything else as it is."""
    if not is_tensor(thing):
        return thing
    if thing.device.type != "cpu":
        raise _core.InputError(f"is a tensor on {thing.device}; bring it to the host with .cpu()")
    return (thing.float() if thing.is_floating_point() and thing.element_size() < 4 else thing).detach().numpy()


def kind_of(image: AnyImage) -> Kind:
    if isinstance(image, np.ndarray):
        return "numpy"
    return "itk" if is_itk(image) else "nibabel" if is_nibabel(image) else "torch" if is_tensor(image) else "sitk"


def has_colours(image: AnyImage, spacing: Spacing = None) -> bool:
    """Whether an array ends in red, green and blue. No volume is as thin along x, unless its spacing says so."""
    if not isinstance(image, np.ndarray) or image.ndim not in (3, 4) or np.size(np.asarray(spacing)) >= image.ndim:
        return False
    return bool(image.shape[-1] in (3, 4) and min(image.shape[-3:-1]) > 2 * image.shape[-1])


def _grid(size: Sequence[int], place: Place) -> _core.Image:
    if not 2 <= len(size) <= 4:
        raise _core.InputError(f"is {len(size)}-D, not 2-D or 3-D")
    return _core.Image(min(len(size), 3), [*size, 1][:3], place.rows())


class _Owner:
    """Keeps an image alive for as long as an array views its pixels."""

    def __init__(self, image: AnyImage, view: NDArray[Any]) -> None:
        self.image = image
        self.__array_interface__ = view.__array_interface__


def _pixels_and_place(image: AnyImage, has_vectors: bool, spacing: Spacing) -> tuple[NDArray[Any], Place]:
    if isinstance(image, np.ndarray):
        axes = image.ndim - has_vectors
        steps = np.ravel(1 if spacing is None else spacing).tolist()
        if len(steps) not in (1, min(axes, 3)):
            raise _core.InputError(f"has {min(axes, 3)} axes in space, but the spacing has {len(steps)}")
        return image, Place([0] * axes, [*(steps * 3)[:3], 1][:axes], np.eye(axes))
    if is_itk(image):
        place = Place.of(image)
        first = tuple(image.TransformIndexToPhysicalPoint(image.GetBufferedRegion().GetIndex()))
        view = sys.modules["itk"].array_view_from_image(image)
        return np.asarray(_Owner(image, view)), Place(first, place.spacing, place.direction)
    if isinstance(image, sitk.Image):
        own = sitk.Image(image)  # Shares the pixels until the caller writes to them.
        return np.asarray(_Owner(own, sitk.GetArrayViewFromImage(own))), Place.of(image)
    kinds = "SimpleITK's, itk's or nibabel's, a NumPy array, a PyTorch tensor or a path"
    raise TypeError(f"an image must be {kinds}, not {type(image).__name__}")


def _place_on(like: _core.Image, shape: tuple[int, ...]) -> Place:
    if shape[len(shape) // 4 :] != (needed := tuple(like.size[: like.dimension])[::-1]):
        raise _core.InputError(f"is an array of shape {shape}, where its image has {needed}")
    place = Place.from_rows(like.rows, like.dimension)
    return place.of_series(1) if len(shape) == 4 else place


def to_core(
    image: AnyImage, has_vectors: bool = False, like: _core.Image | None = None, spacing: Spacing = None
) -> _core.Image:
    """Shares the pixels where their layout allows."""
    if is_nibabel(image):
        return from_nibabel(image)
    image = untensored(image)
    in_colour = has_colours(image, spacing) and (like is None or like.dimension < image.ndim)
    pixels, place = _pixels_and_place(image, has_vectors or in_colour, spacing)
    place = place if like is None else _place_on(like, pixels.shape[: len(place.origin)])
    axes = len(place.origin)
    grid = _grid(pixels.shape[:axes][::-1], place)
    native = np.dtype(np.uint8) if pixels.dtype == bool else pixels.dtype.newbyteorder("=")
    shaped = np.require(pixels, native, ["C", "A"]).reshape(pixels.shape[0] if axes == 4 else 1, *grid.size[::-1], -1)
    grid.is_placed = like.is_placed if like else not is_array(image)
    grid.holds_labels = isinstance(image, sitk.Image) and "intent_code" in image and image["intent_code"] == "1002"
    if axes == 4:
        grid.volume_spacing = place.spacing[3]
    in_colour = (in_colour and not has_vectors) or (shaped.shape[-1] in (3, 4) and native.name in ("uint8", "uint16"))
    return grid.borrowing(shaped, native.name, pixels.ndim > axes, in_colour)


def grid_of(image: AnyImage, spacing: Spacing) -> _core.Image:
    if is_nibabel(image):
        return from_nibabel(image)
    image = untensored(image)
    pixels, place = _pixels_and_place(image, has_colours(image, spacing), spacing)
    grid = _grid(pixels.shape[: len(place.origin)][::-1], place)
    grid.is_placed = not is_array(image)
    return grid


def stock_image(pixels: NDArray[Any], place: Place, kind: Kind) -> AnyImage:
    is_vector = pixels.ndim > len(place.origin)
    if kind == "itk":
        itk = importlib.import_module("itk")
        image = itk.image_from_array(pixels, is_vector=is_vector)
        image.SetDirection(itk.matrix_from_array(np.ascontiguousarray(place.direction)))
    else:
        image = sitk.GetImageFromArray(pixels, isVector=is_vector)
        image.SetDirection(place.direction.ravel().tolist())
    image.SetOrigin(place.origin)
    image.SetSpacing(place.spacing)
    return image


def from_core(image: _core.Image, kind: Kind) -> AnyImage:
    if kind == "nibabel":
        return to_nibabel(image)
    pixels = image.pixels()
    pixels = pixels if image.volumes > 1 else pixels[0] if image.dimension == 3 else pixels[0, 0]
    pixels = pixels if image.is_vector else pixels[..., 0]
    if kind == "numpy":
        return pixels
    if kind == "torch":
        return importlib.import_module("torch").from_numpy(pixels)
    place = Place.from_rows(image.rows, image.dimension)
    return stock_image(pixels, place.of_series(image.volume_spacing) if image.volumes > 1 else place, kind)
