"""A manifest's pairs on a Dask cluster."""

import csv
import os
import uuid
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from . import _core
from ._call import AnyPath, Call, given, warn
from ._cluster import local_client, on_own_gpu, ranks_of, takes_any_gpu
from ._register import Options, name_guidance, split_options

if TYPE_CHECKING:
    from distributed import Client


def _register_pair(
    where: dict[str, Any], options: dict[str, Any], ranks: Mapping[str, int], run: str, bases: list[str]
) -> tuple[str, str]:
    """Runs on a worker, and returns the report or the error."""
    context = Call(on_own_gpu(where, ranks)).context
    context.bases = bases
    return _core.register_or_resume(context, options, run, not takes_any_gpu(where))


def _outcomes(
    client: "Client", pairs: list[_core.Pair], where: dict[str, Any], shared: dict[str, Any], bases: list[str]
) -> list[tuple[str, str]]:
    ranks, run = ranks_of(client), uuid.uuid4().hex
    owns = ({key: value for key, value in pair.files().items() if value} for pair in pairs)
    futures = [client.submit(_register_pair, where, shared | own, ranks, run, bases, pure=False) for own in owns]
    outcomes = []
    for future in futures:
        try:
            outcomes.append(future.result())
        except Exception as error:
            outcomes.append(("", str(error) or type(error).__name__))
    return outcomes


def batch(
    manifest: AnyPath, output: AnyPath, *, client: "Client | None" = None, html: bool = True, **options: Unpack[Options]
) -> list[dict[str, str]]:
    """Does what `clreg batch` does on a Dask client, or else on a LocalCluster with a worker for each GPU.

    Every worker must see the files under the same paths. Returns the rows of summary.csv; a pair that fails is one of
    them, and raises nothing.
    """
    where, rest = split_options(options)
    where = given(where)
    call = Call(where)
    name_guidance(call, rest)
    paths = {key: os.fspath(value) for key, value in rest.items() if isinstance(value, os.PathLike)}
    shared = given({**rest, **paths, "output": os.fspath(output), "no_html": not html})
    context = call.context
    pairs = _core.read_cohort(context, os.fspath(manifest), shared)
    warn(context.warnings)
    with local_client(where) if client is None else nullcontext(client) as chosen:
        _core.write_summary(context, os.fspath(output), pairs, _outcomes(chosen, pairs, where, shared, context.bases))
    with Path(output, "summary.csv").open(encoding="utf-8", errors="replace", newline="") as table:
        return list(csv.DictReader(table))
