"""The core's codec, as IO/Codec.h describes it, through SimpleITK. The core does the checking."""

import base64
import ctypes

import numpy as np
import SimpleITK as sitk

from . import _core
from ._images import from_core, is_colour
from ._transforms import flattened, leaves, stock_transform


def cause_of(error: Exception) -> str:
    return " ".join(str(error).split("ERROR: ")[-1].split())


def _reader(path: str, as_dicom: bool) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetImageIO("GDCMImageIO" if as_dicom else "")
    reader.SetFileName(path)
    return reader


def can_decode_image(path: str, as_dicom: bool) -> bool:
    claimant = sitk.ImageFileReader.GetImageIOFromFileName(path)
    return bool(claimant == "GDCMImageIO" if as_dicom else claimant)


def decode_header(path: str, as_dicom: bool) -> tuple[object, ...]:
    reader = _reader(path, as_dicom)
    reader.ReadImageInformation()
    axes = np.reshape(reader.GetDirection(), (reader.GetDimension(), -1)).T.tolist()
    pixel_type = sitk.GetArrayFromImage(sitk.Image([1, 1], reader.GetPixelID())).dtype
    components = reader.GetNumberOfComponents()
    keys = reader.GetMetaDataKeys() if as_dicom else ()
    tags = {key: reader.GetMetaData(key).encode(errors="replace").decode() for key in keys}
    place = reader.GetOrigin(), reader.GetSpacing(), axes
    return reader.GetSize(), *place, pixel_type.name, components, is_colour(pixel_type, components), tags


def decode_pixels(path: str, as_dicom: bool, address: int, size: int) -> None:
    image = _reader(path, as_dicom).Execute()
    pixels = sitk.GetArrayViewFromImage(image)
    if pixels.nbytes != size:
        raise _core.InputError("does not have the size of its grid")
    ctypes.memmove(address, pixels.ctypes.data, size)


def encode_image(image: _core.Image, path: str) -> None:
    sitk.WriteImage(from_core(image, "sitk"), path)


def decode_transform(path: str, counts: list[int]) -> _core.Transform:
    transform = sitk.ReadTransform(path)
    if any(count < leaf.GetNumberOfParameters() for count, leaf in zip(counts, leaves(transform), strict=False)):
        raise _core.InputError("has too few parameters")
    return flattened(transform)


def encode_transform(chain: _core.Transform, path: str) -> None:
    composite = stock_transform(chain, "sitk")
    sitk.WriteTransform(composite.GetNthTransform(0) if path.endswith(".mat") else composite, path)


def encode_base64(values: bytes) -> bytes:
    return base64.b64encode(values)


def decode_base64(text: bytes) -> bytes:
    return base64.b64decode(text[: len(text) // 4 * 4])


def default_threads() -> int:
    return int(sitk.ProcessObject.GetGlobalDefaultNumberOfThreads())
