#!/usr/bin/env python3
"""Times `clreg evaluate` on ellipsoids in a CT-sized grid, beside the same figures from SimpleITK's filters.

`clreg` must be on the PATH. The structures overlap, and the first is a body that fills most of the image.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIZE = (512, 512, 200)
SPACING = (1.0, 1.0, 2.0)
SHIFT = np.array([3.0, -2, 2])
Mask = NDArray[np.bool_]


def ellipsoid(n: int, shift: NDArray[np.float64]) -> tuple[tuple[slice, ...], Mask]:
    """Its box, with z first, and the voxels in that."""
    random = np.random.default_rng(n)
    radii = np.array([210.0, 160, 190]) if n == 0 else random.uniform(8, 60, 3)
    centre = np.array([256.0, 256, 200]) + shift + (random.uniform(-90, 90, 3) if n else 0)
    box = [
        slice(max(int((c - r) / s), 0), int((c + r) / s) + 2) for c, r, s in zip(centre, radii, SPACING, strict=True)
    ]
    z, y, x = np.ogrid[box[2], box[1], box[0]]
    squares = sum(((at * s - c) / r) ** 2 for at, s, c, r in zip((x, y, z), SPACING, centre, radii, strict=True))
    return tuple(box[::-1]), np.asarray(squares < 1)


def write_nrrd(name: str, values: NDArray[np.integer], keys: str = "") -> None:
    """Layers come last in `values`."""
    layers = values.ndim == 4
    Path(name).write_bytes(
        f"NRRD0004\ntype: {values.dtype}\ndimension: {values.ndim}\nspace: left-posterior-superior\n"
        f"sizes: {' '.join(map(str, values.shape[::-1]))}\nkinds: {'list ' * layers}domain domain domain\n"
        f"space directions: {'none ' * layers}({SPACING[0]},0,0) (0,{SPACING[1]},0) (0,0,{SPACING[2]})\n"
        f"endian: little\nencoding: raw\nspace origin: (0,0,0)\n{keys}\n".encode()
        + values.tobytes()
    )


def write_side(side: str, shift: NDArray[np.float64], counts: list[int]) -> None:
    """The labels have two layers: the body, and the others, of which the smaller lie on top."""
    image, layers = np.full(SIZE[::-1], -1000, np.int16), np.zeros((*SIZE[::-1], 2), np.uint8)
    for n in range(max(counts)):
        box, inside = ellipsoid(n, shift)
        image[box][inside] += 1000 if n == 0 else 20 + 7 * (n % 9)
    write_nrrd(f"{side}.nrrd", image)
    for count in counts:
        layers[:] = 0
        for n in sorted(range(count), key=lambda n: -ellipsoid(n, SHIFT * 0)[1].sum()):
            box, inside = ellipsoid(n, shift)
            layers[..., min(n, 1)][box][inside] = n + 1
        keys = (
            f"Segment{n}_{key}:={value}\n"
            for n in range(count)
            for key, value in (("ID", n), ("Name", f"Part {n}"), ("Layer", min(n, 1)), ("LabelValue", n + 1))
        )
        write_nrrd(f"{side}{count}.seg.nrrd", layers, "".join(keys))


def write_transform() -> None:
    """The shift, and a cubic B-spline of a few millimetres."""
    moves = np.random.default_rng(1).uniform(-4, 4, (3, 13**3)) + SHIFT[:, None]
    Path("bent.tfm").write_text(
        "#Insight Transform File V1.0\n#Transform 0\nTransform: BSplineTransform_double_3_3\n"
        f"Parameters: {' '.join(map(str, moves.ravel()))}\n"
        "FixedParameters: 13 13 13 -56 -56 -45 52 52 42 1 0 0 0 1 0 0 0 1\n"
    )


def ours(count: int, backend: str) -> tuple[float, float, float]:
    """The whole command's seconds, those after reading, and its peak memory in GB."""
    line = f"clreg evaluate fixed.nrrd moving.nrrd -t bent.tfm -o out{count} --backend {backend} --quiet"
    line += f" --fixed-labels fixed{count}.seg.nrrd --moving-labels moving{count}.seg.nrrd"
    start = time.perf_counter()
    # A child starts with its parent's peak, so a small process measures it.
    script = "import resource,subprocess,sys;subprocess.run(sys.argv[1:],check=True);print(resource.getrusage(-1)[2])"
    peak = subprocess.run(["python3", "-c", script, *line.split()], check=True, stdout=subprocess.PIPE).stdout
    seconds = time.perf_counter() - start
    report = json.loads(Path(f"out{count}/report.json").read_text())
    return seconds, report["seconds"]["evaluate"], int(peak) / 1e6


def theirs(count: int, crops: bool) -> tuple[float, float]:
    """Its seconds after reading, and the largest relative difference from our Dice and distances."""
    import SimpleITK as sitk  # noqa: PLC0415

    fixed, moving = (sitk.ReadImage(f"{side}{count}.seg.nrrd") for side in ("fixed", "moving"))
    transform = sitk.ReadTransform("bent.tfm")
    start, worst = time.perf_counter(), 0.0
    field = sitk.TransformToDisplacementField(transform, sitk.sitkVectorFloat64, SIZE, outputSpacing=SPACING)
    sitk.DisplacementFieldJacobianDeterminant(field)
    warped = sitk.Resample(moving, fixed, sitk.DisplacementFieldTransform(field), sitk.sitkNearestNeighbor)
    layers = [[sitk.VectorIndexSelectionCast(one, layer) for layer in (0, 1)] for one in (fixed, warped)]
    for row in json.loads(Path(f"out{count}/report.json").read_text())["structures"]:
        masks = [one[min(row["label"] - 1, 1)] == row["label"] for one in layers]
        if crops:
            shape = sitk.LabelShapeStatisticsImageFilter()
            shape.ComputePerimeterOff()
            shape.Execute(masks[0] | masks[1])
            box = shape.GetBoundingBox(1)
            masks = [sitk.ConstantPad(sitk.RegionOfInterest(one, box[3:], box[:3]), [1] * 3, [1] * 3) for one in masks]
        overlap = sitk.LabelOverlapMeasuresImageFilter()
        overlap.Execute(*masks)
        surfaces = [sitk.LabelContour(one) for one in masks]
        maps = [sitk.SignedMaurerDistanceMap(one, False, False, True) for one in surfaces]
        distances = np.abs(
            np.concatenate(
                [sitk.GetArrayViewFromImage(maps[1 - n])[sitk.GetArrayViewFromImage(surfaces[n]) > 0] for n in (0, 1)]
            )
        )
        figures = {"dice": overlap.GetDiceCoefficient(), "mean_surface_distance": distances.mean()}
        figures["hd95"] = np.percentile(distances, 95)
        worst = max(worst, *(abs(row[key] - value) / max(value, 1e-9) for key, value in figures.items()))
    return time.perf_counter() - start, worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--structures", type=int, nargs="+", default=[5, 50, 200])
    parser.add_argument("--simpleitk", type=int, help="Also time SimpleITK, with this one of those counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        write_side("fixed", SHIFT * 0, arguments.structures)
        write_side("moving", SHIFT, arguments.structures)
        write_transform()
        for count in arguments.structures:
            whole, measuring, peak = min(ours(count, arguments.backend) for _ in range(3))
            print(
                f"{count} structures: {whole:.2f} s in all, {measuring:.2f} s after reading, {peak:.2f} GB", flush=True
            )
        for crops in (True, False) if arguments.simpleitk else ():
            seconds, worst = theirs(arguments.simpleitk, crops)
            print(f"SimpleITK{', cropped' * crops}: {seconds:.1f} s after reading, differs by {worst:.2%}", flush=True)


if __name__ == "__main__":
    main()
