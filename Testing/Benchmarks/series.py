#!/usr/bin/env python3
"""Runs `clreg series` beside antsMotionCorr, and prints their times and how well the volumes then agree.

Both programs must be on the PATH. A series is a folder with series.nii.gz, and perhaps series.bval.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from compare import print_table


def agreement(file: Path) -> float:
    """The mean correlation of the volumes with their mean, three voxels or more from the edge."""
    volumes = sitk.GetArrayFromImage(sitk.ReadImage(file))[:, 3:-3, 3:-3, 3:-3].astype(float)
    return float(np.mean([np.corrcoef(volume.ravel(), volumes.mean(0).ravel())[0, 1] for volume in volumes]))


def seconds_of(*commands: list[str]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(folder: Path, backend: str) -> list[list[object]]:
    series = str(folder / "series.nii.gz")
    shells = ["--bval", str(folder / "series.bval")] if (folder / "series.bval").exists() else []
    ours = seconds_of(["clreg", "series", series, "-o", "ours", "--backend", backend, *shells])
    fit = "-d 3 -o [ants,ants.nii.gz,last.nii.gz] -t Rigid[0.1] -u 1 -e 1 -s 1x0 -f 2x1 -i 20x20 -n 10"
    theirs = seconds_of(
        ["antsMotionCorr", "-d", "3", "-a", series, "-o", "mean.nii.gz"],
        ["antsMotionCorr", *fit.split(), "-m", f"MI[mean.nii.gz,{series},1,32,Regular,0.2]"],
    )
    runs = (("none", 0, series), ("clreg", ours, "ours/corrected.nii.gz"), ("antsMotionCorr", theirs, "ants.nii.gz"))
    return [[folder.name, name, f"{seconds:.2f}", f"{agreement(Path(file)):.4f}"] for name, seconds, file in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--backend", default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        rows = [row for folder in arguments.series for row in compare(folder, arguments.backend)]
    print_table("Series", ["Series", "Correction", "Command, s", "Agreement"], rows)


if __name__ == "__main__":
    main()
