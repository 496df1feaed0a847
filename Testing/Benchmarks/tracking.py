#!/usr/bin/env python3
"""Times `clreg track` on made films, and compares its links on `suite/tracking-1` with laptrack's if that is installed.

Arguments go to `clreg track`. The films need NumPy alone.
"""

import csv
import importlib.util
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
"""Frame, id, parent, x and y."""


def write_png(path: Path, pixels: NDArray[np.uint8]) -> None:
    header = struct.pack(">IIBBBBB", *pixels.shape[::-1], 8, 0, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(np.pad(pixels, [(0, 0), (1, 0)]).tobytes(), 1), b"IEND"]
    framed = (struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def write_film(folder: Path, frames: int, across: int, radius: int) -> Rows:
    """Cells that wander about the points of a lattice, on a stage that sways."""
    random = np.random.default_rng(1)
    homes = (np.indices((across, across)).reshape(2, -1).T + 0.5) * 448 / across + 32
    noise = random.normal(30, 5, (64, 512, 512))
    offsets = np.argwhere(np.hypot(*(np.indices([2 * radius + 1] * 2) - radius)) <= radius) - radius
    moves, rows = np.zeros_like(homes), []
    folder.mkdir()
    for n in range(frames):
        moves = 0.8 * moves + random.normal(0, radius / 8, homes.shape)
        places = np.rint(homes + moves + 10 * np.sin(n / np.array([5, 7]))).astype(int)
        pixels = noise[n % len(noise)].copy()
        pixels[tuple((places[:, None] + offsets).reshape(-1, 2).T[::-1])] += 80
        write_png(folder / f"t{n}.png", np.clip(pixels, 0, 255).astype(np.uint8))
        rows += [(n, cell + 1, 0, *place) for cell, place in enumerate(places)]
    return np.array(rows, np.float64)


def track(film: Path) -> tuple[float, dict[str, Any], Rows]:
    start = time.perf_counter()
    subprocess.run(["clreg", "track", film, "-o", "out", "--quiet", *sys.argv[1:]], check=True)
    return time.perf_counter() - start, json.loads(Path("out/report.json").read_bytes()), rows_in(Path("out"))


def rows_in(folder: Path) -> Rows:
    return np.array(list(csv.reader((folder / "tracks.csv").read_text("utf-8").splitlines()))[1:], np.float64)[:, :5]


def links_of(rows: Rows) -> set[tuple[int, int]]:
    links: set[tuple[int, int]] = set()
    latest: dict[float, int] = {}
    for n, (_, own, parent, _, _) in enumerate(rows):
        links |= {(latest[key], n) for key in [own if own in latest else parent] if key in latest}
        latest[own] = n
    return links


def agreement(rows: Rows, links: set[tuple[int, int]], truth: Rows, within: float) -> str:
    """A cell stands for the true one that is nearest, if that is within so many pixels."""
    nearest: dict[int, int] = {}
    for frame in np.unique(rows[:, 0]):
        ours, theirs = (np.flatnonzero(table[:, 0] == frame) for table in (rows, truth))
        apart = np.linalg.norm(rows[ours, None, 3:] - truth[theirs, 3:], axis=2)
        nearest |= {
            int(n): int(theirs[own.argmin()]) for n, own in zip(ours, apart, strict=True) if own.min() <= within
        }
    true = links_of(truth)
    shared = len({(nearest.get(a), nearest.get(b)) for a, b in links} & true)
    return f"{shared / len(true):.1%} of the true links, and {shared / len(links):.1%} of its own"


def compare_with_laptrack(film: Path) -> None:
    from laptrack import LapTrack

    rows, truth = track(film)[2], rows_in(film)
    print(f"clreg: {agreement(rows, links_of(rows), truth, 10)}")
    frames = [np.flatnonzero(rows[:, 0] == n) for n in range(int(rows[-1, 0]) + 1)]
    for reach in (10, 15, 20, 30, 50):
        for splits in (False, reach**2):
            linker = LapTrack(cutoff=reach**2, gap_closing_cutoff=reach**2, splitting_cutoff=splits)
            edges = linker.predict([rows[own, 3:] for own in frames]).edges
            links = {(int(frames[a][i]), int(frames[b][j])) for (a, i), (b, j) in map(sorted, edges)}
            print(f"laptrack within {reach}, {'with' if splits else 'no'} splits: {agreement(rows, links, truth, 10)}")


def main() -> None:
    real = Path(os.environ.get("CLREG_TEST_DATA", ".")).resolve() / "suite/tracking-1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if real.is_dir() and importlib.util.find_spec("laptrack"):
            compare_with_laptrack(real)
        for frames, across, radius in ((250, 6, 12), (1000, 6, 12), (2000, 6, 12), (1000, 12, 6), (1000, 24, 3)):
            film = Path(f"film-{frames}-{across}")
            truth = write_film(film, frames, across, radius)
            seconds, report, rows = sorted((track(film) for _ in range(3)), key=lambda run: run[0])[1]
            times = f"{seconds:.2f} s, of which {report['seconds']['track']:.2f} to track on {report['backend']}"
            print(
                f"{frames} frames of {across**2} cells: {times}; {agreement(rows, links_of(rows), truth, radius)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
