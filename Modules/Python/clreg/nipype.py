"""Nipype interfaces, which need the extra `itk-clregistration[nipype]`.

Each runs the Python function of its name in the node's folder, and takes that function's further `options` as a
dictionary. A failed verdict stops the workflow. Files are named as BIDS derivatives are.
"""

import re
import shutil
from pathlib import Path
from typing import Any

import SimpleITK as sitk
from nipype.interfaces.base import (
    BaseInterfaceInputSpec,
    Directory,
    File,
    InputMultiObject,
    SimpleInterface,
    TraitedSpec,
    isdefined,
    traits,
)

import clreg

__all__ = ["Apply", "CorrectBias", "Register", "Series"]

_LABEL = "^[A-Za-z0-9]+$"


def _named(folder: str, source: str, ending: str, **entities: str) -> str:
    """The source's name with these entities, and with `ending` in place of its extension or, after `_`, its suffix."""
    parts = re.sub(r"(\.[A-Za-z0-9]+)?(\.gz)?$", "", Path(source).name).split("_")
    suffix = [] if "-" in parts[-1] else [parts.pop()]
    kept = [part for part in parts if part.split("-")[0] not in {*entities, "space", "desc"}]
    kept += [part for part in parts if part.startswith("space-") and "space" not in entities and ending[0] != "_"]
    words = [*kept, *(f"{key}-{value}" for key, value in entities.items()), *([] if ending[0] == "_" else suffix)]
    return str(Path(folder, "_".join(words) + ending))


class _Inputs(BaseInterfaceInputSpec):  # type: ignore[misc]
    options = traits.Dict(traits.Str, usedefault=True, desc="further options of the Python function")
    num_threads = traits.Int(nohash=True, desc="threads on the CPU")


class _Interface(SimpleInterface):  # type: ignore[misc]
    def _options(self, *names: str) -> dict[str, Any]:
        named = {name: getattr(self.inputs, name) for name in names} | {"threads": self.inputs.num_threads}
        return {key: value for key, value in named.items() if isdefined(value)} | dict(self.inputs.options)


class _RegisterInputs(_Inputs):
    fixed = File(exists=True, mandatory=True, desc="the image that stays in place")
    moving = File(exists=True, mandatory=True, desc="the image to align")
    fixed_mask = File(exists=True, desc="what counts in the fixed image")
    moving_mask = File(exists=True, desc="what counts in the moving image")
    initial = File(exists=True, desc="a transform to start from")
    transform = traits.Str(desc="translation, rigid, similarity, affine or bspline")
    from_space = traits.Regex("orig", regex=_LABEL, usedefault=True, desc="the moving image's space, for names")
    to_space = traits.Regex("fixed", regex=_LABEL, usedefault=True, desc="the fixed image's space, for names")


class _RegisterOutputs(TraitedSpec):  # type: ignore[misc]
    transform = File(exists=True, desc="resamples the moving image; as antsRegistration writes one")
    warped = File(exists=True, desc="the moving image on the fixed one's grid")
    verdict = traits.Str(desc="good or doubtful")
    report = File(exists=True, desc="report.html")


class Register(_Interface):
    """Aligns `moving` to `fixed`."""

    input_spec, output_spec = _RegisterInputs, _RegisterOutputs

    def _run_interface(self, runtime: Any) -> Any:  # noqa: ANN401
        given, folder = self.inputs, Path(runtime.cwd, "registration")
        options = self._options("fixed_mask", "moving_mask", "initial", "transform")
        result = clreg.register(given.fixed, given.moving, check=False, **options)
        result.save(folder)
        if result.verdict == "failed":
            raise clreg.RegistrationError(result)
        spaces = {"from": given.from_space, "to": given.to_space, "mode": "image"}
        transform = _named(runtime.cwd, given.moving, "_xfm.h5", **spaces)
        clreg.convert(result, transform, to="ants", fixed=given.fixed)
        warped = shutil.copy(
            folder / "warped.nii.gz", _named(runtime.cwd, given.moving, ".nii.gz", space=given.to_space)
        )
        self._results.update(
            transform=transform, warped=warped, verdict=result.verdict, report=str(folder / "report.html")
        )
        return runtime


class _ApplyInputs(_Inputs):
    image = File(exists=True, mandatory=True, desc="an image or a 4-D series")
    reference = File(exists=True, mandatory=True, desc="an image with the output's grid")
    transforms = InputMultiObject(
        traits.Either(File(exists=True), Directory(exists=True)),
        desc="in the order of antsApplyTransforms; a folder of a series' transforms gives each volume its own",
    )
    inverse = traits.Bool(desc="through the inverse of the transforms")
    interpolation = traits.Str(desc="by default linear, or nearest for labels")
    space = traits.Regex("reference", regex=_LABEL, usedefault=True, desc="the reference's space, for names")


class _ApplyOutputs(TraitedSpec):  # type: ignore[misc]
    output = File(exists=True, desc="the image on the reference's grid")


class Apply(_Interface):
    """Resamples an image or a series, once, through all the transforms."""

    input_spec, output_spec = _ApplyInputs, _ApplyOutputs

    def _run_interface(self, runtime: Any) -> Any:  # noqa: ANN401
        given = self.inputs
        output = self._results["output"] = _named(runtime.cwd, given.image, ".nii.gz", space=given.space)
        transforms = list(given.transforms) if isdefined(given.transforms) else None
        clreg.apply(
            given.image, given.reference, transforms, output=output, **self._options("inverse", "interpolation")
        )
        return runtime


class _SeriesInputs(_Inputs):
    series = File(exists=True, mandatory=True, desc="a 4-D series")
    reference = traits.Either(traits.Int, File(exists=True), desc="a volume's number or an image; by default the mean")
    bvec = File(exists=True, desc="diffusion directions")
    bval = File(exists=True, desc="their b-values")


class _SeriesOutputs(TraitedSpec):  # type: ignore[misc]
    corrected = File(exists=True, desc="the corrected series")
    mean = File(exists=True, desc="its mean")
    mask = File(exists=True, desc="1 where every volume has a value of its own")
    motion = File(exists=True, desc="the motion parameters")
    transforms = Directory(exists=True, desc="each volume's transform, for Apply")
    bvec = File(desc="the rotated directions")
    verdict = traits.Str(desc="good or doubtful")
    report = File(exists=True, desc="report.html")


class Series(_Interface):
    """Corrects the motion in a series."""

    input_spec, output_spec = _SeriesInputs, _SeriesOutputs

    def _run_interface(self, runtime: Any) -> Any:  # noqa: ANN401
        source, folder = self.inputs.series, Path(runtime.cwd, "series")
        result = clreg.series(source, output=folder, **self._options("reference", "bvec", "bval"))
        for key, file, ending in (
            ("corrected", "corrected.nii.gz", ".nii.gz"),
            ("mean", "mean.nii.gz", "_boldref.nii.gz"),
            ("mask", "mask.nii.gz", "_mask.nii.gz"),
            ("motion", "motion.tsv", "_timeseries.tsv"),
            ("bvec", "rotated.bvec", ".bvec"),
        ):
            if (folder / file).exists():
                self._results[key] = str((folder / file).replace(_named(runtime.cwd, source, ending, desc="hmc")))
        self._results.update(
            transforms=str(folder / "transforms"), verdict=result.verdict, report=str(folder / "report.html")
        )
        return runtime


class _CorrectBiasInputs(_Inputs):
    image = File(exists=True, mandatory=True, desc="an MR image")
    mask = File(exists=True, desc="the voxels to fit")


class _CorrectBiasOutputs(TraitedSpec):  # type: ignore[misc]
    output = File(exists=True, desc="the image without its shading")


class CorrectBias(_Interface):
    """Takes the smooth shading from an MR image, by N4."""

    input_spec, output_spec = _CorrectBiasInputs, _CorrectBiasOutputs

    def _run_interface(self, runtime: Any) -> Any:  # noqa: ANN401
        output = self._results["output"] = _named(runtime.cwd, self.inputs.image, ".nii.gz", desc="n4")
        sitk.WriteImage(clreg.correct_bias(self.inputs.image, **self._options("mask")), output)
        return runtime
