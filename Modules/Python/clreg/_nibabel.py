"""nibabel's images, by way of a NIfTI file, so that they mean what their files would."""

import os
import sys
import tempfile
from typing import Any, TypeAlias

import numpy as np

from . import _core

NibabelImage: TypeAlias = Any


def is_nibabel(thing: object) -> bool:
    return "nibabel" in sys.modules and isinstance(thing, sys.modules["nibabel"].spatialimages.SpatialImage)


def from_nibabel(image: NibabelImage) -> _core.Image:
    nibabel = sys.modules["nibabel"]
    header = image.header
    values = np.asanyarray(image.dataobj)
    values = values.astype({"?": np.uint8, "e": np.float32}.get(values.dtype.char, values.dtype), copy=False)
    affine = header.get_best_affine() if image.affine is None else image.affine
    copy = nibabel.Nifti2Image(values, affine, dtype=values.dtype)
    copy.header["pixdim"][4 : values.ndim + 1] = header.get_zooms()[3:]
    if isinstance(header, nibabel.Nifti1Header):
        for key in (
            "intent_code",
            "intent_name",
            "intent_p1",
            "intent_p2",
            "intent_p3",
            "xyzt_units",
            "toffset",
            "descrip",
        ):
            copy.header[key] = header[key]
        copy.header["sform_code"] = header["sform_code"] or header["qform_code"] or 2
    elif isinstance(image, nibabel.MGHImage):
        copy.header.set_xyzt_units("mm", "msec")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "image.nii")
        copy.to_filename(path)
        try:
            read = _core.Image.read(path)
        except _core.InputError as error:
            raise _core.InputError(str(error).removeprefix(f"{path}: ")) from None
    read.warning = read.warning.removeprefix(f"{path}: ")
    return read


def to_nibabel(image: _core.Image) -> NibabelImage:
    import nibabel

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "image.nii")
        image.write(path)
        stored: NibabelImage = nibabel.load(path, mmap=False)
        return type(stored)(np.asanyarray(stored.dataobj), stored.affine, stored.header)
