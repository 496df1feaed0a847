"""The commands that register many images: a time series, a group, and atlases.

Each raises RegistrationError if a member fails, unless `check` is false.
"""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._call import AnyPath, Call, Where, checked, path_of
from ._images import AnyImage, Kind, from_core, is_path, kind_of
from ._keeping import picture_of, png_of
from ._transforms import AnyTransform, VolumeTransforms

Progress = Callable[[float], None] | None


class GroupResult:
    """What `series`, `template` or `segment` made. A notebook shows the middle planes of its image."""

    def __init__(self, context: _core.Context, kind: Kind) -> None:
        (self._image, *self._others), self._chains, self._rows = context.images, context.transforms, context.rows
        self._kind = kind
        self.report: dict[str, Any] = json.loads(context.report)
        """The fields of report.json."""

    @property
    def verdict(self) -> str:
        """Good if every member is. The report's `members` has each one's."""
        return str(self.report["verdict"])

    @cached_property
    def image(self) -> AnyImage:
        """The corrected series, the template, or the labels."""
        return from_core(self._image, self._kind)

    @cached_property
    def transforms(self) -> list[AnyTransform]:
        """From that image's points to each member's. None for a member that failed."""
        return VolumeTransforms(self._chains, self._kind)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("image", "transforms")}

    def _repr_png_(self) -> bytes:
        return png_of(picture_of(_core.planes_of(self._image), 240, ("fixed",)))

    def __repr__(self) -> str:
        report = self.report
        what = f"{report['command']} of {len(report['members'])} on {report['backend']}"
        return f"<clreg.GroupResult: {'; '.join([what, self.verdict, *report['verdict_reasons']])}>"


class SeriesResult(GroupResult):
    @property
    def motion(self) -> NDArray[np.float64]:
        """The columns of motion.tsv, with a row for each volume."""
        return np.array(self._rows)

    @property
    def mask(self) -> AnyImage:
        """1 where every volume has a value of its own."""
        return from_core(self._others[0], self._kind)

    @property
    def mean(self) -> AnyImage:
        """Of the corrected volumes."""
        return from_core(self._others[1], self._kind)

    @property
    def _of_volumes(self) -> list[AnyTransform]:
        return self.transforms

    @property
    def bvec(self) -> NDArray[np.float64] | None:
        """The rotated directions as three rows, if any were given."""
        return np.array(self.report["rotated_bvec"]) if "rotated_bvec" in self.report else None


def series(
    series: AnyImage,
    *,
    transform: str = "rigid",
    reference: int | AnyImage = "mean",
    slices: bool = False,
    channel: int | None = None,
    bvec: Any = None,  # noqa: ANN401
    bval: Any = None,  # noqa: ANN401
    interpolation: str = "auto",
    default: float | None = None,
    type: DTypeLike | None = None,
    output: AnyPath | None = None,
    html: bool = True,
    progress: Progress = None,
    check: bool = True,
    **where: Unpack[Where],
) -> SeriesResult:
    """Corrects the motion in a 4-D series, a folder of frames or, with `slices`, a stack of them.

    With `reference="previous"` it aligns serial sections. `output` is a folder for the files.
    """
    call = Call(where, series, reference, bvec, bval)
    options: dict[str, Any] = {
        "series": call.image(series, "series"),
        "reference": str(reference) if isinstance(reference, int | np.integer) else call.image(reference, "reference"),
        "bvec": call.rows(bvec, "bvec"),
        "bval": call.rows(bval, "bval"),
        "channel": channel,
        "interpolation": interpolation,
        "default": default,
        "type": type,
    }
    context = call.run(
        "series", progress, transform=transform, slices=slices, output=path_of(output), no_html=not html, **options
    )
    return checked(SeriesResult(context, kind_of(series)), context, check)


def template(
    images: Sequence[AnyImage],
    *,
    transform: str = "bspline",
    rounds: int = 4,
    output: AnyPath | None = None,
    html: bool = True,
    progress: Progress = None,
    check: bool = True,
    **where: Unpack[Where],
) -> GroupResult:
    """Builds the mean shape and appearance of the images. Given paths and an `output` folder, a second run resumes."""
    if is_path(images):
        raise TypeError("images: needs a list of images")
    call = Call(where, *images)
    names = [call.image(image, f"image {n}") for n, image in enumerate(images)]
    context = call.run(
        "template", progress, image=names, transform=transform, rounds=rounds, output=path_of(output), no_html=not html
    )
    return checked(GroupResult(context, kind_of(images[0])), context, check)


def segment(
    image: AnyImage,
    atlas: Sequence[tuple[AnyImage, AnyImage]],
    *,
    fusion: str = "weighted",
    quality: str = "default",
    output: AnyPath | None = None,
    html: bool = True,
    progress: Progress = None,
    check: bool = True,
    **where: Unpack[Where],
) -> GroupResult:
    """Labels `image` from a list of atlases, each an image and its labels. The report's `labels` has their volumes."""
    call = Call(where, image, *(part for pair in atlas for part in pair))
    groups = []
    for n, (values, labels) in enumerate(atlas):
        name = call.image(values, f"atlas {n}")
        groups.append([name, call.image(labels, f"label map {n}", like=str(name))])
    options: dict[str, Any] = {"fusion": fusion, "quality": quality, "output": path_of(output), "no_html": not html}
    context = call.run("segment", progress, image=call.image(image), atlas=groups, **options)
    return checked(GroupResult(context, kind_of(image)), context, check)
