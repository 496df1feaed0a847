"""Registration of one pair."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
import SimpleITK as sitk
from numpy.typing import DTypeLike, NDArray

from . import _core, _files
from ._execution import Where, execution_of, warn
from ._images import AnyImage, Kind, from_core, is_path, kind_of, name_of, to_core, type_name
from ._transforms import AnyTransform, chain_of, stock_transform
from ._warp import padded_points

AnyPath: TypeAlias = str | os.PathLike[str]

_IMAGES = ("fixed", "moving", "fixed_mask", "moving_mask", "fixed_labels", "moving_labels")
_POINTS = ("fixed_points", "moving_points")
FILE_OPTIONS = (*_IMAGES, *_POINTS, "initial")


class Options(Where, total=False):
    """Those of `clreg register`. None leaves one at its default."""

    transform: str | None
    metric: str | None
    quality: str | None
    smoothness: float | None
    grid_spacing: float | None
    parameters: AnyPath | Sequence[AnyPath] | None
    fixed_mask: AnyImage
    moving_mask: AnyImage
    initial: AnyTransform
    fixed_points: Any
    moving_points: Any
    fixed_labels: AnyImage
    moving_labels: AnyImage
    interpolation: str | None
    default: float | None
    type: DTypeLike | None


class Result:
    """What `register` found. A notebook shows it as a picture."""

    def __init__(self, fitted: _core.Fitted, kind: Kind, inputs: set[Path]) -> None:
        self._fitted = fitted
        self._chain = fitted.transform
        self._kind = kind
        self._inputs = inputs
        self.report: dict[str, Any] = json.loads(fitted.report)
        """The fields of report.json."""

    @cached_property
    def warped(self) -> AnyImage:
        """The moving image on the fixed image's grid."""
        return from_core(self._fitted.warped, self._kind)

    @cached_property
    def transform(self) -> AnyTransform:
        """A CompositeTransform from fixed to moving points: itk's for itk's images, and otherwise SimpleITK's."""
        return stock_transform(self._chain, self._kind)

    def picture(self, height: int = 240) -> NDArray[np.uint8]:
        """The middle planes in RGB, before above and after below. Fixed is magenta, and moving green."""
        columns = []
        for plane in self._fitted.planes():
            fixed, before, after = (image.pixels()[0, 0, :, :, 0] for image in (plane.fixed, plane.before, plane.after))
            width = min(max(round(height * plane.aspect), 1), 4 * height)
            shown = np.ix_(np.arange(height) * len(fixed) // height, np.arange(width) * fixed.shape[1] // width)
            columns.append(np.vstack([np.dstack([fixed, moving, fixed])[shown] for moving in (before, after)]))
        return np.hstack(columns) if columns else np.zeros((1, 1, 3), np.uint8)

    def save(self, folder: AnyPath, *, html: bool = True) -> None:
        """Writes the files of `clreg register`, whole or not at all."""
        start = time.perf_counter()
        outdated = _core.earlier_exports(os.path.join(folder, "report.json")) + ([] if html else ["report.html"])
        for name in ("transform.h5", "warped.nii.gz", "report.json", *outdated):
            if Path(folder, name).resolve() in self._inputs:
                raise _core.InputError(f"{Path(folder, name)}: is also an input, which would be overwritten")

        def write(scratch: str) -> None:
            sitk.WriteTransform(stock_transform(self._chain, "sitk"), Path(scratch, "transform.h5"))
            sitk.WriteImage(from_core(self._fitted.warped, "sitk"), Path(scratch, "warped.nii.gz"))
            self.report["seconds"]["write"] = time.perf_counter() - start
            report = json.dumps(self.report, indent=2) + "\n"
            Path(scratch, "report.json").write_text(report, "utf-8")
            if html:
                Path(scratch, "report.html").write_text(self._fitted.page(report, _files.coded_picture), "utf-8")

        _core.write_together(os.fspath(folder), write)
        for name in outdated:
            Path(folder, name).unlink(missing_ok=True)

    def __repr__(self) -> str:
        report = self.report
        before, after = report["mutual_information"].values()
        fit = f"{report['transform']} on {report['backend']}, mutual information {before:.3f} to {after:.3f}"
        return f"<clreg.Result: {'; '.join([fit, *report['warnings']])}>"

    def _repr_png_(self) -> bytes:
        return _files.png_of(self.picture())


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None."""
    if unknown := set(options) - set(Options.__annotations__):
        raise TypeError(f"unexpected option '{min(unknown)}'")
    return {key: value for key, value in options.items() if value is not None}


def core_options(given: Mapping[str, Any], folder: str = "", keeps_history: bool = False) -> _core.Options:
    names = {key: name_of(given[key], key) for key in FILE_OPTIONS if key in given}
    files = given.get("parameters", [])
    options = _core.Options(names, list(map(os.fspath, [files] if is_path(files) else files)), folder, keeps_history)
    transform, metric, quality = (given.get(key) for key in ("transform", "metric", "quality"))
    options.set_method(transform, metric, quality, given.get("smoothness", 1), given.get("grid_spacing"))
    options.set_warp(given.get("interpolation"), given.get("default"), type_name(given.get("type")))
    return options


def _input_files(given: Mapping[str, Any]) -> set[Path]:
    initial = given.get("initial")
    things = [given.get(key) for key in FILE_OPTIONS] + (list(initial) if isinstance(initial, list | tuple) else [])
    return {
        Path(file).resolve() for thing in things if is_path(thing) for file in _core.files_behind(name_of(thing, ""))
    }


def fit(
    given: Mapping[str, Any],
    options: _core.Options,
    progress: Callable[[float], object] | None = None,
    read: Callable[[AnyImage, str], _core.Image] = to_core,
) -> Result:
    start = time.perf_counter()
    execution = execution_of(given.get("backend"), given.get("device"), given.get("threads"))
    names = options.files()
    images: dict[str, _core.Image] = {}
    for key in filter(given.__contains__, _IMAGES):
        side, _, part = key.partition("_")
        images[names[key]] = to_core(given[key], key, like=images[names[side]]) if part else read(given[key], key)
    dimension = images[names["fixed"]].dimension
    initial = chain_of(given["initial"], dimension, "initial") if "initial" in given else None
    listed = [key for key in _POINTS if key in given and not is_path(given[key])]
    points = {key: padded_points(given[key], dimension, key) for key in listed}
    seconds = time.perf_counter() - start

    def report_progress(share: float) -> None:
        if progress:
            progress(share)

    fitted = _core.register(execution, options, images, initial, points, report_progress if progress else None)
    report_progress(1.0)
    result = Result(fitted, kind_of(given["moving"]), _input_files(given))
    result.report["seconds"]["read"] = seconds
    return result


def register(
    fixed: AnyImage, moving: AnyImage, *, progress: Callable[[float], object] | None = None, **options: Unpack[Options]
) -> Result:
    """Aligns `moving` to `fixed`.

    `progress` gets the share of the work that is done, and may raise to stop it. Signs of failure are issued as
    warnings, and kept in the report.
    """
    given = {**given_options(options), "fixed": fixed, "moving": moving}
    result = fit(given, core_options(given), progress)
    for warning in result.report["warnings"]:
        warn(warning)
    return result
