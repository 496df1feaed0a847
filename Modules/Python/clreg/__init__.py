"""Medical image registration on any GPU through OpenCL, or on the CPU.

Images are SimpleITK's, itk's or nibabel's, NumPy arrays, PyTorch tensors or paths, and results come back in the same
kind. A path gives a SimpleITK image. The functions and their options are named after the `clreg` command's.
"""

import inspect

from . import _core, _help
from ._batch import batch
from ._call import RegistrationError, devices, run
from ._cells import Tracks, detect, track
from ._commands import correct_bias, crop_resize, equalize, gicov, histogram, match, math
from ._core import DeviceError, InputError
from ._evaluate import Evaluation, evaluate
from ._filters import dilate, erode, pyramid, smooth
from ._groups import GroupResult, SeriesResult, segment, series, template
from ._register import Result, register
from ._warp import apply, convert, field, invert, jacobian, points

__version__ = _core.version

__all__ = [
    "DeviceError",
    "Evaluation",
    "GroupResult",
    "InputError",
    "RegistrationError",
    "Result",
    "SeriesResult",
    "Tracks",
    "apply",
    "batch",
    "convert",
    "correct_bias",
    "crop_resize",
    "detect",
    "devices",
    "dilate",
    "equalize",
    "erode",
    "evaluate",
    "field",
    "gicov",
    "histogram",
    "invert",
    "jacobian",
    "match",
    "math",
    "points",
    "pyramid",
    "register",
    "run",
    "segment",
    "series",
    "smooth",
    "template",
    "track",
]

_help.document(one for one in map(globals().get, __all__) if inspect.isfunction(one))
