"""A manifest's pairs on a Dask cluster."""

import csv
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from . import _core
from ._execution import devices, execution_of, warn
from ._images import is_path, to_core
from ._register import FILE_OPTIONS, AnyPath, Options, core_options, fit, given_options

if TYPE_CHECKING:
    from distributed import Client


def _gpus() -> list[int]:
    return [device["index"] for device in devices() if device["type"] == "gpu"]


def _takes_any_gpu(given: Mapping[str, Any]) -> bool:
    backend = given.get("backend", os.environ.get("CLREG_BACKEND", "auto"))
    return str(backend).lower() != "cpu" and "device" not in given and not os.environ.get("CLREG_DEVICE")


@lru_cache(maxsize=1)
def _fixed_image(path: str, _stamp: str) -> _core.Image:
    return to_core(path, "fixed")


def _register_pair(given: dict[str, Any], folder: str, html: bool, ranks: Mapping[str, int]) -> str:
    """Runs on a worker, and returns the report."""
    from distributed import get_worker

    options = core_options(given, folder, html)
    inputs = _core.inputs_of(options)
    if finished := _core.finished_report(options, inputs):
        return finished
    if _takes_any_gpu(given) and (gpus := _gpus()):
        given = {**given, "device": gpus[ranks.get(str(get_worker().name), 0) % len(gpus)]}

    def read(path: str, role: str) -> _core.Image:
        return _fixed_image(path, str(json.loads(inputs)[role])) if role == "fixed" else to_core(path, role)

    result = fit(given, options, read=read)
    result.report["inputs"] = json.loads(inputs)
    result.save(folder, html=html)
    return json.dumps(result.report)


def _ranks(client: "Client") -> dict[str, int]:
    """Numbers the workers of each machine, by names that outlive a restart."""
    workers = sorted(client.run(lambda dask_worker: (dask_worker.ip, str(dask_worker.name))).values())
    return {name: [other for other, _ in workers[:n]].count(host) for n, (host, name) in enumerate(workers)}


@contextmanager
def _local_client(given: Mapping[str, Any]) -> Iterator["Client"]:
    from distributed import Client, LocalCluster

    workers = max(len(_gpus()), 1) if _takes_any_gpu(given) else 1
    # With several threads, a worker's files overlap its GPU's work. Dask would count a driver's memory against it.
    with (
        LocalCluster(n_workers=workers, threads_per_worker=3, memory_limit=0, dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _outcomes(client: "Client", pairs: list[_core.Pair], given: Mapping[str, Any], html: bool) -> list[tuple[str, str]]:
    ranks = _ranks(client)
    futures = []
    for pair in pairs:
        own = {**given, **pair.options.files(), "parameters": pair.options.parameters}
        futures.append(client.submit(_register_pair, own, pair.options.folder, html, ranks, pure=False))
    outcomes = []
    for future in futures:
        try:
            outcomes.append((future.result(), ""))
        except Exception as error:
            outcomes.append(("null", str(error) or type(error).__name__))
    return outcomes


def batch(
    manifest: AnyPath, output: AnyPath, *, client: "Client | None" = None, html: bool = True, **options: Unpack[Options]
) -> list[dict[str, str]]:
    """Does what `clreg batch` does on a Dask client, or else on a LocalCluster with a worker for each GPU.

    Every worker must see the files under the same paths. Returns the rows of summary.csv; a pair that fails is one of
    them, and raises nothing.
    """
    given = given_options(options)
    if not all(is_path(given[key]) for key in FILE_OPTIONS if key in given):
        raise TypeError("batch takes masks, labels, points and transforms as paths")
    execution_of(given.get("backend"), given.get("device"), given.get("threads"))
    pairs, warning = _core.read_manifest(os.fspath(manifest), core_options(given, os.fspath(output), html))
    warn(warning)
    summary = Path(output, "summary.csv")
    if summary.exists() and summary.samefile(manifest):
        raise _core.InputError(f"{summary}: is also the manifest, which would be overwritten")
    os.makedirs(output, exist_ok=True)
    tempfile.TemporaryFile(dir=output).close()  # A folder that cannot be written is found before the work.
    if client is None:
        with _local_client(given) as local:
            outcomes = _outcomes(local, pairs, given, html)
    else:
        outcomes = _outcomes(client, pairs, given, html)
    _core.write_summary(os.fspath(output), pairs, outcomes)
    with summary.open(encoding="utf-8", errors="replace", newline="") as table:
        return list(csv.DictReader(table))
