#!/usr/bin/env python3
"""Runs antsApplyTransforms and SimpleITK with and without the plugin, and compares the pixels."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

TOLERANCE = 3e-5  # FloatResampling in Tolerances.h; the input's range is 1.
SIMPLE_ITK = """
import sys, SimpleITK as sitk
image, transform = sitk.ReadImage("input.mha"), sitk.ReadTransform("transform.h5")
sitk.WriteImage(sitk.Resample(image, transform, getattr(sitk, sys.argv[1])), "output.mha")
"""
ANTS = "antsApplyTransforms -d 3 -i input.mha -r input.mha -t transform.h5 -o output.mha"
HOSTS = {
    **{
        f"antsApplyTransforms {options}": f"{ANTS} {options}".split()
        for options in ("-n Linear", "-n BSpline", "-n NearestNeighbor", "-n LanczosWindowedSinc", "--float")
    },
    **{
        f"SimpleITK {name}": [sys.executable, "-c", SIMPLE_ITK, name]
        for name in ("sitkLinear", "sitkBSpline", "sitkNearestNeighbor")
    },
}


def write_inputs(folder: Path) -> None:
    random = np.random.default_rng(2026)
    image = sitk.GetImageFromArray(random.random((20, 24, 28), dtype=np.float32))
    image.SetSpacing((1.0, 1.25, 2.0))
    sitk.WriteImage(image, folder / "input.mha")
    spline = sitk.BSplineTransformInitializer(image, [3, 3, 3])
    spline.SetParameters(random.uniform(-2, 2, spline.GetNumberOfParameters()).tolist())
    turn = sitk.Euler3DTransform((14, 15, 20), 0.1, -0.05, 0.2)
    sitk.WriteTransform(sitk.CompositeTransform([turn, spline]), folder / "transform.h5")


def run(command: list[str], folder: Path, settings: dict[str, str]) -> tuple[sitk.Image, str]:
    environment = {**os.environ, "CLREG_LOG": "1", "ITK_AUTOLOAD_PATH": "", **settings}
    (folder / "output.mha").unlink(missing_ok=True)
    log = subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stderr
    return sitk.ReadImage(folder / "output.mha", sitk.sitkFloat64), log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=os.path.abspath, help="the folder of a plugin built for these programs' ITK")
    parser.add_argument("--foreign-plugin", type=os.path.abspath, help="the folder of one built for another ITK")
    arguments = parser.parse_args()
    cases = [
        (f"CLResampleImageFilter {backend}", {"ITK_AUTOLOAD_PATH": arguments.plugin, "CLREG_BACKEND": backend})
        for backend in ("cpu", "opencl")
    ]
    if arguments.foreign_plugin:
        cases.append(("the plugin is not used", {"ITK_AUTOLOAD_PATH": arguments.foreign_plugin}))

    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        for host, command in HOSTS.items():
            stock, _ = run(command, folder, {})
            for expected, settings in cases:
                ours, log = run(command, folder, settings)
                difference = np.abs(sitk.GetArrayFromImage(ours - stock)).max()
                has_passed = f"clreg: {expected}" in log and difference <= TOLERANCE
                failures += not has_passed
                print(f"{'ok' if has_passed else 'FAILED'}: {host}: differs by {difference:.2g}: {log.strip()}")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
