"""A manifest's pairs on a Dask cluster."""

import csv
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from . import _core
from ._call import AnyPath, Call, devices, given, warn
from ._register import Options, name_guidance, split_options

if TYPE_CHECKING:
    from distributed import Client


def _gpus() -> list[int]:
    return [device["index"] for device in devices() if device["type"] == "gpu" and not device["failure"]]


def _takes_any_gpu(where: Mapping[str, Any]) -> bool:
    backend = where.get("backend", os.environ.get("CLREG_BACKEND", "auto"))
    return str(backend).lower() != "cpu" and "device" not in where and not os.environ.get("CLREG_DEVICE")


def _register_pair(
    where: dict[str, Any], options: dict[str, Any], ranks: Mapping[str, int], run: str, bases: list[str]
) -> tuple[str, str]:
    """Runs on a worker, and returns the report or the error."""
    from distributed import get_worker

    takes_any = _takes_any_gpu(where)
    if takes_any and (gpus := _gpus()):
        where = {**where, "device": gpus[ranks.get(str(get_worker().name), 0) % len(gpus)]}
    context = Call(where).context
    context.bases = bases
    return _core.register_or_resume(context, options, run, not takes_any)


def _ranks(client: "Client") -> dict[str, int]:
    """Numbers the workers of each machine, by names that outlive a restart."""
    workers = sorted(client.run(lambda dask_worker: (dask_worker.ip, str(dask_worker.name))).values())
    return {name: [other for other, _ in workers[:n]].count(host) for n, (host, name) in enumerate(workers)}


@contextmanager
def _local_client(where: Mapping[str, Any]) -> Iterator["Client"]:
    from distributed import Client, LocalCluster

    workers = max(len(_gpus()), 1) if _takes_any_gpu(where) else 1
    # With several threads, a worker's files overlap its GPU's work. Dask would count a driver's memory against it.
    # Its scheduler and workers start web servers even with no dashboard, so those stay local and are stopped at once.
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=3,
            memory_limit=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.http_server.stop())
        client.run(lambda dask_worker: dask_worker.http_server.stop())
        yield client


def _outcomes(
    client: "Client", pairs: list[_core.Pair], where: dict[str, Any], shared: dict[str, Any], bases: list[str]
) -> list[tuple[str, str]]:
    ranks, run = _ranks(client), uuid.uuid4().hex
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
    with _local_client(where) if client is None else nullcontext(client) as chosen:
        _core.write_summary(context, os.fspath(output), pairs, _outcomes(chosen, pairs, where, shared, context.bases))
    with Path(output, "summary.csv").open(encoding="utf-8", errors="replace", newline="") as table:
        return list(csv.DictReader(table))
