"""Where work runs, and how it reports."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

import SimpleITK as sitk

from . import _core


class Where(TypedDict, total=False):
    """The options that every function takes."""

    backend: str | None
    device: str | int | None
    threads: int | None


def execution_of(
    backend: str | None = None, device: str | int | None = None, threads: int | None = None
) -> _core.Execution:
    count = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads() if threads is None else threads
    return _core.Execution(backend, "" if device is None else str(device), count)


def devices() -> list[dict[str, Any]]:
    """The OpenCL devices, best first."""
    return list(json.loads(_core.devices()))


def warn(message: str) -> None:
    if message:
        warnings.warn(message, stacklevel=3)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Makes an error about an input, ours or SimpleITK's, an InputError that starts with its name."""
    try:
        yield
    except (_core.InputError, RuntimeError) as error:
        cause = " ".join(str(error).split("ERROR: ")[-1].split())
        raise _core.InputError(cause if cause.startswith(name) else f"{name}: {cause}") from None
