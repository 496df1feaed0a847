#!/usr/bin/env python3
"""Times CLRegistration beside the peers that are installed, and prints Markdown tables.

Each cell is the median in milliseconds, with the range over the runs. clreg and CLRegistrationBenchmarks must be on
the PATH. CLREG_TEST_DATA adds the real pairs and elastix's parameter files.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import peers

BACKENDS = ("opencl", "cpu", "auto")
WARPS = ("affine", "bspline")
FILTERS = (
    *("cubic", "sinc", "label", "discrete", "recursive", "pyramid", "field", "jacobian"),
    *("histogram", "matching", "dilate-ball", "dilate-box", "demons", "diffeomorphic"),
)
OPERATIONS = ("arithmetic", "histogram", "histogram-constant", "equalize", "crops", "rodinia", "dilate")
COLD_RUNS = 5


@dataclass
class Timing:
    milliseconds: list[float] = field(default_factory=list)
    counters: dict[str, float] = field(default_factory=dict)
    note: str = ""

    def median(self) -> float:
        return statistics.median(self.milliseconds)

    def __str__(self) -> str:
        if not self.milliseconds:
            return "-"
        low, high = min(self.milliseconds), max(self.milliseconds)
        return f"{self.median():.4g} ({low:.4g} to {high:.4g}) {self.note}".strip()


def ours(name: str, processes: int = 1) -> Timing:
    """One benchmark in processes of its own, so that cold is cold and the peak memory is its own."""
    timing = Timing()
    for _ in range(processes):
        with tempfile.NamedTemporaryFile() as output:
            command = ["CLRegistrationBenchmarks", f"--benchmark_filter=^{name}/", f"--benchmark_out={output.name}"]
            subprocess.run(command, check=True, capture_output=True)
            runs = json.load(output)["benchmarks"]
        for run in runs:
            if run["run_type"] == "iteration" and not run.get("error_occurred"):
                timing.milliseconds.append(run["real_time"])
                timing.counters = run
                timing.note = f"on {run['label']}" if "/auto/" in name else ""
    return timing


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"## {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), "", sep="\n", flush=True)


def on_backend(title: str, group: str, jobs: Sequence[str]) -> None:
    libraries = peers.installed()
    rows = []
    for job in jobs:
        timings = [ours(f"{group}/{backend}/{job}") for backend in ("opencl", "cpu")]
        for timing in timings:
            timing.note = f"= {timing.counters.get('copies', 0):.2f} copies"
        name, _, side = job.partition("/")
        rows.append([job, *timings, *(Timing(measure(name, int(side or 512))) for measure in libraries.values())])
    print_table(title, ["Job", "opencl", "cpu", *libraries], rows)


def kernels(sides: Sequence[int]) -> None:
    jobs = [f"{job}/{side}" for side in sides for job in ("copy", *WARPS, "cubic", "gaussian")]
    on_backend("Kernels on float cubes", "kernel", jobs)


def operations(_: Sequence[int]) -> None:
    on_backend("Operations", "operation", OPERATIONS)


def resampling(sides: Sequence[int]) -> None:
    jobs = [f"{job}/{side}" for job in WARPS for side in sides]
    warm = [[job, *(ours(f"resample/{backend}/{job}") for backend in (*BACKENDS, "itk"))] for job in jobs]
    print_table("Resampling from image to image, warm", ["Job", *BACKENDS, "stock ITK"], warm)
    cold = [[job, *(ours(f"resample-cold/{backend}/{job}", COLD_RUNS) for backend in BACKENDS)] for job in jobs]
    print_table("Resampling from image to image, cold", ["Job", *BACKENDS], cold)


def registration(sides: Sequence[int]) -> None:
    real = ["lung", "brain", "lung-x10"] if os.environ.get("CLREG_TEST_DATA") else []
    rows = []
    for pair in [*real, *map(str, sides)]:
        warm = [ours(f"register/{backend}/bspline/{pair}") for backend in BACKENDS]
        cold = [ours(f"register-cold/{backend}/bspline/{pair}", 3) for backend in BACKENDS]
        peaks = [(warm[0], "device_MB"), (warm[0], "host_MB"), (warm[1], "host_MB")]
        rows.append([pair, *warm, *cold, *(round(timing.counters.get(name, 0)) for timing, name in peaks)])
    columns = [f"{backend}, {state}" for state in ("warm", "cold") for backend in BACKENDS]
    print_table("Registration", ["Pair", *columns, "Device MiB", "Host MiB, opencl", "Host MiB, cpu"], rows)


def filters(sides: Sequence[int]) -> None:
    jobs = [f"{job}/{side}" for job in FILTERS for side in sides if side <= 256]
    rows = [[job, *(ours(f"filter/{backend}/{job}") for backend in ("opencl", "cpu", "itk"))] for job in jobs]
    print_table("Drop-in filters from image to image, warm", ["Job", "opencl", "cpu", "stock ITK"], rows)


def v4(_: Sequence[int]) -> None:
    if not os.environ.get("CLREG_TEST_DATA"):
        print("The v4 registrations need CLREG_TEST_DATA.\n")
        return
    rows = []
    for job in ("bspline", "bspline-scales", "affine"):
        timings = [ours(f"v4/{backend}/{job}/lung") for backend in ("opencl", "cpu", "itk")]
        for timing in timings:
            timing.note = f"to {timing.counters.get('error_mm', 0):.3f} mm"
        rows.append([job, *timings])
    print_table("ImageRegistrationMethodv4 on lung", ["Job", "opencl", "cpu", "stock ITK"], rows)


def time_command(command: Sequence[object], runs: int) -> Timing:
    timing = Timing()
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
        timing.milliseconds.append(1000 * (time.perf_counter() - start))
    return timing


def commands(_: Sequence[int]) -> None:
    data = Path(os.environ.get("CLREG_TEST_DATA", ""))
    fixed, moving = data / "lung/fixed.nii.gz", data / "lung/moving.nii.gz"
    if not fixed.exists():
        print("The whole commands need CLREG_TEST_DATA.\n")
        return
    files = [path for stage in ("Affine", "BSpline") for path in data.rglob(f"default__Parameters_{stage}.txt")]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        clreg = ["clreg", "register", fixed, moving, "-o", folder]
        elastix = ["elastix", "-f", fixed, "-m", moving, "-out", folder, *(w for path in files for w in ("-p", path))]
        time_command(clreg, 1)  # Fills the program cache.
        for threads in sorted({2, len(os.sched_getaffinity(0))}):
            timings = [time_command([*clreg, "--backend", name, "--threads", threads], 5) for name in ("auto", "cpu")]
            peer = time_command([*elastix, "-threads", threads], 3 if shutil.which("elastix") else 0)
            peer.note = f"= {peer.median() / timings[1].median():.1f} times cpu" if peer.milliseconds else ""
            rows.append([threads, *timings, peer])
    print_table("The whole command on lung", ["Threads", "clreg, auto", "clreg, cpu", "elastix"], rows)


def main() -> None:
    tables: dict[str, Callable[[Sequence[int]], None]] = {
        table.__name__: table for table in (kernels, operations, resampling, filters, registration, v4, commands)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--sides", nargs="+", type=int, choices=(32, 64, 128, 256, 512), default=[64, 128, 256, 512])
    arguments = parser.parse_args()
    for program in ("clreg", "CLRegistrationBenchmarks"):
        if not shutil.which(program):
            parser.error(f"{program} is not on the PATH")
    subprocess.run(["clreg", "devices"], check=True)
    print(f"{len(os.sched_getaffinity(0))} CPU cores\n")
    for name in arguments.tables:
        tables[name](arguments.sides)


if __name__ == "__main__":
    main()
