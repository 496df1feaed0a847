"""Image files, read through SimpleITK and checked as the command checks them."""

import base64
import math
import os
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from . import _core


def _read_series(folder: str, choice: str) -> sitk.Image:
    series = [uid for uid in sitk.ImageSeriesReader.GetGDCMSeriesIDs(folder) if choice in ("", uid)]
    if len(series) != 1:
        raise _core.InputError(f"matches {len(series)} DICOM series; choose one as FOLDER@UID")
    reader = sitk.ImageSeriesReader()
    reader.SetFileNames(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder, series[0]))
    if len(reader.GetFileNames()) == 1:
        return sitk.ReadImage(reader.GetFileNames()[0])
    reader.MetaDataDictionaryArrayUpdateOn()
    image = reader.Execute()
    # SimpleITK stacks slices wherever they lie.
    for n in range(image.GetDepth()):
        position = [float(number) for number in reader.GetMetaData(n, "0020|0032").split("\\")]
        if math.dist(image.TransformPhysicalPointToContinuousIndex(position), (0, 0, n)) > 0.1:
            raise _core.InputError("its slices are tilted or uneven, which only the clreg command resamples")
    # It also gives every slice the pixel type of the first, which another slice's rescale may not fit.
    rescales = {
        tuple(reader.HasMetaDataKey(n, tag) and reader.GetMetaData(n, tag) for tag in ("0028|1052", "0028|1053"))
        for n in range(image.GetDepth())
    }
    if len(rescales) > 1:
        reader.SetOutputPixelType(sitk.sitkFloat64)
        return reader.Execute()
    return image


def read_header(path: str) -> sitk.ImageFileReader:
    if not os.path.isfile(path):
        raise _core.InputError("No such file")
    reader = sitk.ImageFileReader()
    reader.SetFileName(path)
    reader.ReadImageInformation()
    return reader


def read_image(path: str) -> tuple[sitk.Image, str]:
    """Also returns a warning, which may be empty. Errors do not name the file."""
    folder, _, choice = (path, "", "") if os.path.exists(path) else path.rpartition("@")
    if os.path.isdir(folder):
        return _read_series(folder, choice), ""
    reader = read_header(path)
    components = reader.GetNumberOfComponents()
    values = math.prod(reader.GetSize()) * components
    value_bytes = sitk.Image([1, 1], reader.GetPixelID()).GetSizeOfPixelComponent()
    warning = _core.check_image_file(path, values, values * value_bytes, components > 1)
    return reader.Execute(), warning and f"{path}: {warning}"


def png_of(pixels: np.ndarray) -> bytes:
    """From rows of bytes, or of colours."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "picture.png")
        sitk.WriteImage(sitk.GetImageFromArray(pixels, isVector=pixels.ndim == 3), file)
        return file.read_bytes()


def coded_picture(picture: _core.Image) -> str:
    pixels = picture.pixels()[0, 0]
    return base64.b64encode(png_of(pixels if picture.is_vector else pixels[..., 0])).decode()
