"""Registration of one pair."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._call import AnyPath, Call, Where, checked, given, warn
from ._images import AnyImage, Kind, Spacing, from_core, is_path, kind_of
from ._keeping import picture_of, png_of
from ._large import fitting_level, is_fitted_on_a_level, refine_on_finer_levels
from ._pyramids import Pyramid, pyramid_at
from ._transforms import AnyTransform, of_matrix, stock_transform

if TYPE_CHECKING:
    from distributed import Client


# The blocks would not heed these.
_AGAINST_REFINING = {
    *("fixed_mask", "moving_mask", "rigid_mask", "axis", "channel", "guide_points", "guide_labels"),
    *("plan", "parameters"),
}


class Options(Where, total=False):
    """The types of `clreg register`'s options. None leaves one at its default."""

    transform: str | None
    metric: str | None
    quality: str | None
    smoothness: float | None
    grid_spacing: float | None
    parameters: AnyPath | Sequence[AnyPath] | None
    plan: AnyPath | Mapping[str, Any] | None
    fixed_mask: AnyImage
    moving_mask: AnyImage
    initial: AnyTransform
    fixed_points: Any
    moving_points: Any
    fixed_labels: AnyImage
    moving_labels: AnyImage
    channel: Sequence[Sequence[Any]] | None
    """Each is (fixed, moving) or (fixed, moving, weight)."""
    guide_points: Sequence[Any] | None
    """(fixed, moving), as is guide_labels."""
    guide_labels: Sequence[AnyImage] | None
    rigid_mask: AnyImage
    axis: str | None
    interpolation: str | None
    default: float | None
    type: DTypeLike | None
    export: str | Sequence[str] | None


class Result:
    """What `register` found. A notebook shows it as a picture."""

    def __init__(self, context: _core.Context, kind: Kind) -> None:
        self._context: _core.Context | None = context  # It has the inputs, which a pickle leaves behind.
        self._chain = context.registration.transform
        self._warped = context.registration.warped
        self._kind = kind
        grids = (self._warped, context.registration.moving)
        self._grids = [((grid.dimension, grid.size, grid.rows), grid.is_placed) for grid in grids]
        self.report: dict[str, Any] = json.loads(context.report)
        """The fields of report.json."""

    @property
    def verdict(self) -> str:
        """One of good, doubtful and failed."""
        return str(self.report["verdict"])

    @property
    def reasons(self) -> list[str]:
        """Why the verdict is not good."""
        return list(self.report["verdict_reasons"])

    @cached_property
    def warped(self) -> AnyImage:
        """The moving image on the fixed image's grid."""
        return from_core(self._warped, self._kind)

    @cached_property
    def transform(self) -> AnyTransform:
        """A CompositeTransform from fixed to moving points: itk's for itk's images, and otherwise SimpleITK's."""
        return stock_transform(self._chain, self._kind)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The linear part, from fixed to moving points in LPS millimetres: 4 x 4, or 3 x 3 in 2-D."""
        return np.array(self.report["linear"]["matrix"])

    @cached_property
    def inverse(self) -> AnyTransform:
        """From moving to fixed points. That of a deformation is a displacement field on the moving image's grid."""
        if not any(values is not None and values.any() for _, values, _ in self._chain.steps()):
            return stock_transform(of_matrix(np.linalg.inv(self.matrix).astype(np.float64)), self._kind)
        call = Call({})
        call.context.add_image("moving", _core.Image(*self._grids[1][0]))
        field = call.run("invert", None, transform=call.transforms(self), reference="moving").images[0]
        chain = _core.Transform(field.dimension)
        chain.add_field(field, "inverse")
        return stock_transform(chain, self._kind)

    @cached_property
    def _planes(self) -> list[_core.Plane]:
        return self._context.registration.planes(self._context) if self._context else []

    def picture(self, height: int = 240) -> NDArray[np.uint8]:
        """The middle planes in RGB, before above and after below. Fixed is magenta, and moving green."""
        return picture_of(self._planes, height, ("before", "after"))

    def save(self, folder: AnyPath, *, html: bool = True, overwrite: bool | None = None) -> None:
        """Writes the files of `clreg register`, whole or not at all. `overwrite` is as it was for `register`."""
        context = self._context or Call({}).context
        context.overwrites = context.overwrites if overwrite is None else overwrite
        if self._context is None:
            report = json.dumps(self.report | {"exported": []})
            _core.save_bare_result(context, os.fspath(folder), self._chain, self._warped, report)
            warn(["a result that was pickled has no inputs, so it writes no report.html and no export"] * html)
            return
        report, warnings = self._context.registration.save(
            self._context, os.fspath(folder), html, json.dumps(self.report)
        )
        self.report.update(json.loads(report))
        warn(warnings[len(self._context.warnings) :])

    def __getstate__(self) -> dict[str, Any]:
        kept = ("_chain", "_warped", "_kind", "_grids", "_planes", "report")
        return {key: getattr(self, key, None) for key in kept} | {"_context": None}

    def __repr__(self) -> str:
        report = self.report
        before, after = report["mutual_information"].values()
        fit = f"{report['transform']} on {report['backend']}, mutual information {before:.3f} to {after:.3f}"
        return f"<clreg.Result: {'; '.join([fit, self.verdict, *report['warnings']])}>"

    def _repr_png_(self) -> bytes:
        return png_of(self.picture())


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Where to run, and the rest, with the parameter files and exports as lists."""
    if unknown := set(options) - set(Options.__annotations__):
        raise TypeError(f"unexpected option '{min(unknown)}'")
    rest = {key: value for key, value in options.items() if key not in Where.__annotations__ and value is not None}
    files = rest.pop("parameters", [])
    rest["parameters"] = list(map(os.fspath, [files] if is_path(files) else files)) or None
    rest["export"] = [rest["export"]] if isinstance(rest.get("export"), str) else rest.get("export")
    return {key: options.get(key) for key in Where.__annotations__}, rest


def name_guidance(call: Call, named: dict[str, Any]) -> None:
    """Replaces the groups among the options by their names, as the command has them."""

    def words(key: str, group: Sequence[Any], role: str) -> list[str | None]:
        if is_path(group) or not isinstance(group, Sequence):
            raise TypeError(f"{key}: needs {'a list of pairs' if key == 'channel' else 'a pair'}, fixed and moving")
        names = [
            call.rows(one, f"{side}_{role}")
            if key == "guide_points"
            else call.image(one, f"{side}_{role}", like=named.get(side, ""))
            for side, one in zip(("fixed", "moving"), group, strict=False)
        ]
        return [*names, *(repr(float(weight)) for weight in group[2:])]

    for key in ("guide_points", "guide_labels"):
        if key in named:
            named[key] = [words(key, named[key], key)]
    if "channel" in named:
        named["channel"] = [words("channel", group, f"channel_{n + 1}") for n, group in enumerate(named["channel"])]


def register(
    fixed: AnyImage,
    moving: AnyImage,
    *,
    output: AnyPath | None = None,
    html: bool = True,
    moving_spacing: Spacing = None,
    progress: Callable[[float], object] | None = None,
    check: bool = True,
    refine: int = 0,
    client: "Client | None" = None,
    **options: Unpack[Options],
) -> Result:
    """Aligns `moving` to `fixed`.

    `progress` gets the share of the work that is done, and may raise to stop it. A failed verdict raises
    RegistrationError, unless `check` is false; lesser signs of failure are warnings.
    `moving_spacing` is for an array whose spacing is not the fixed one's.

    OME-Zarr and pyramidal TIFF are fitted on their finest level that fits in memory, on which `warped` then lies.
    `refine` corrects the deformation on that many finer levels, block by block, on the Dask `client` if there is one.
    """
    where, named = split_options(options)
    call = Call(where, fixed, moving, *named.values())
    pyramids = {}
    for side, image in (("fixed", fixed), ("moving", moving)):
        named[side] = call.image(image, side, spacing=moving_spacing if side == "moving" else None)
        pyramids[side] = pyramid = pyramid_at(image, call.spacing)
        if pyramid and is_fitted_on_a_level(pyramid, refine):
            call.context.protect(pyramid.name)
            call.context.add_image(pyramid.name, fitting_level(call, pyramid, client))
        for key in (f"{side}_mask", f"{side}_labels"):
            named[key] = call.image(named.get(key), key, like=named[side])
        named[f"{side}_points"] = call.rows(named.get(f"{side}_points"), f"{side}_points")
    named["rigid_mask"] = call.image(named.get("rigid_mask"), "rigid_mask", like=named["fixed"])
    name_guidance(call, named)
    if "initial" in named:
        names = call.transforms(named["initial"], "initial")
        named["initial"] = names[0] if len(names) == 1 else "initial"
        if len(names) != 1:
            dimension = call.context.read_grid(named["fixed"]).dimension
            call.context.add_transform("initial", call.context.read_transforms(names, dimension))
    if isinstance(plan := named.get("plan"), Mapping):
        call.context.add_text("plan", json.dumps(plan))
    named["plan"] = "plan" if isinstance(plan, Mapping) else plan and os.fspath(plan)

    def progress_over(first: float, last: float) -> Callable[[float], None] | None:
        def tell(share: float) -> None:
            if progress:
                progress(first + share * (last - first))

        return tell if progress else None

    if refine < 0 or (refine > 0 and (pyramids["fixed"] is None or set(given(named)) & _AGAINST_REFINING)):
        cause = f"needs a fixed image that is a pyramid, and takes none of {', '.join(sorted(_AGAINST_REFINING))}"
        raise _core.InputError(f"refine: {cause if refine > 0 else 'must be 0 or more'}")
    if refine > 0 and str(named.get("transform", "bspline")).lower() != "bspline":
        raise _core.InputError("refine: deforms the image, so the transform must be bspline")
    context = call.run("register", progress_over(0, 0.1 if refine else 1), no_html=True, **named)
    result = Result(context, kind_of(moving))
    if refine > 0 and not context.has_failed_verdict:
        pair = [one or Pyramid.of(named[side], context.read_series(named[side])) for side, one in pyramids.items()]
        method = given({key: named.get(key) for key in ("metric", "quality", "smoothness")})
        chain, levels = refine_on_finer_levels(call, pair, refine, method, client, progress_over(0.1, 1))
        # A plan that moves nothing judges the refined transform, and warps through it.
        context.add_transform("refined", chain)
        context.add_text("plan", json.dumps({"stages": [{"model": "translation", "dropped": True}]}))
        judged = {key: value for key, value in named.items() if key not in (*method, "transform", "grid_spacing")}
        call.run("register", None, no_html=True, **judged | {"initial": "refined", "plan": "plan"})
        first, result = result.report, Result(context, kind_of(moving))
        result.report |= {key: first[key] for key in ("transform", "plan", "metric", "stages")} | {"refined": levels}
    if output is not None:
        result.save(output, html=html)
    return checked(result, context, check)
