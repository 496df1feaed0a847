"""Round cells: where they are, and where they go."""

import json
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import AnyPath, Call, Where, path_of
from ._images import AnyImage


def detect(
    image: AnyImage,
    *,
    radii: Sequence[float] | None = None,
    polarity: str = "any",
    threshold: float | None = None,
    rodinia: bool = False,
    channel: int | None = None,
    frames: bool = False,
    output: AnyPath | None = None,
    overlay: AnyPath | None = None,
    **where: Unpack[Where],
) -> NDArray[np.float64]:
    """Finds round cells: rows of x, y[, z], radius and score in physical units, strongest first.

    For a series, or a stack with `frames`, each row ends in its frame's number.
    """
    call = Call(where)
    options = {"radii": radii, "polarity": polarity, "threshold": threshold, "rodinia": rodinia, "channel": channel}
    done = call.run(
        "detect",
        None,
        image=call.image(image),
        frames=frames,
        output=path_of(output),
        overlay=path_of(overlay),
        **options,
    )
    return np.array(done.rows).reshape(-1, len(done.columns))


class Tracks:
    """What `track` found."""

    def __init__(self, context: _core.Context) -> None:
        self.columns: list[str] = context.columns
        """frame, id, parent, x, y[, z] and radius, as in tracks.csv."""
        self.rows: NDArray[np.float64] = np.array(context.rows).reshape(-1, len(self.columns))
        """One for each cell in each frame."""
        self.report: dict[str, Any] = json.loads(context.report)
        """The fields of report.json."""

    @property
    def verdict(self) -> str:
        """Good or doubtful."""
        return str(self.report["verdict"])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:  # noqa: ANN401
        return np.array(self.rows, dtype)

    def __repr__(self) -> str:
        what = f"{self.report['tracks']} tracks in {self.report['frames']} frames on {self.report['backend']}"
        return f"<clreg.Tracks: {'; '.join([what, self.verdict, *self.report['verdict_reasons']])}>"


def track(
    frames: AnyImage,
    *,
    radii: Sequence[float] | None = None,
    polarity: str = "any",
    threshold: float | None = None,
    rodinia: bool = False,
    channel: int | None = None,
    output: AnyPath | None = None,
    html: bool = True,
    **where: Unpack[Where],
) -> Tracks:
    """Follows round cells through a folder of frames, a stack of 2-D frames or a 4-D series."""
    call = Call(where, frames)
    options = {"radii": radii, "polarity": polarity, "threshold": threshold, "rodinia": rodinia, "channel": channel}
    return Tracks(
        call.run("track", None, film=call.image(frames, "frames"), output=path_of(output), no_html=not html, **options)
    )
