"""Installs a build folder, runs each page of docs/guides as written, and checks its results.

Run it with the Python of an environment that has the wheel with its extra `slides`, pydicom and scikit-image.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_allclose
from numpy.typing import NDArray

SOURCE = Path(__file__).resolve().parents[2]
ITK_DATA = "/usr/share/doc/insighttoolkit5-examples/examples/Data"


def follow(page: Path) -> None:
    """Runs the page's blocks in order. A source file takes the name that stands just before its block."""
    text = page.read_text("utf-8")
    for block in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        language, code = block.groups()
        if language == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], check=True)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language in ("cpp", "cmake"):
            name = re.search(r"`([\w.]+)`:\s*\Z", text[: block.start()])
            assert name, f"{page.name} names no file for its {language} block"
            Path(name[1]).write_text(code, "utf-8")
        else:
            assert language == "text", f"{page.name} has a block that cannot be run: {language!r}"


def voxels(path: str) -> NDArray[Any]:
    return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(path)))


def good_report(folder: str) -> Any:  # noqa: ANN401
    report = json.loads(Path(folder, "report.json").read_text("utf-8"))
    assert report["verdict"] == "good", (folder, report["verdict_reasons"])
    assert Path(folder, "report.html").is_file()
    return report


def within(what: str, value: float, low: float, high: float) -> None:
    print(f"{what}: {value:.4g}")
    assert low <= value <= high, f"{what} is {value}, outside {low} to {high}"


def first_registration() -> None:
    good_report("result")
    labels = voxels("subject-labels.nii.gz")
    assert set(np.unique(labels)) == set(range(117))
    brain = voxels(f"{ITK_DATA}/KmeansTest_T1RawSkullStrip.nii.gz") > 0
    within("The share of the atlas inside the subject's own brain mask", brain[labels > 0].mean(), 0.95, 1)
    within("The share of that mask with a label", (labels[brain] > 0).mean(), 0.65, 1)


def itk_pipeline() -> None:
    within("The angle", float(Path("angle.txt").read_text().split()[2]), 9.8, 10.2)
    board = voxels("checkerboard.png").astype(float)
    unmoved = sitk.GetArrayFromImage(sitk.ReadImage(f"{ITK_DATA}/BrainProtonDensitySliceBorder20.png", sitk.sitkUInt8))
    square = np.s_[66:126, 112:163]  # One that shows the moving slice.
    within("A square's correlation", np.corrcoef(board[square].ravel(), unmoved[square].ravel())[0, 1], 0.95, 1)


def brain_to_template() -> None:
    for folder in ("motion", "to-t1", "to-template"):
        good_report(folder)
    motion = np.genfromtxt("motion/motion.tsv", names=True)
    n = np.arange(20)
    for column, truth in (("trans_x", 0 * n), ("trans_y", 1.5 * (n >= 12)), ("trans_z", 0.1 * n)):
        assert_allclose(motion[column], truth, atol=0.1)
    assert_allclose(np.degrees(motion["rot_x"]), 2 * (n >= 12), atol=0.1)

    run = voxels("bold-in-template.nii.gz").astype(float)
    assert run.shape == (20, 91, 109, 91)
    brain = sitk.ReadImage("/usr/share/mricron/templates/ch2bet.nii.gz") > 0
    brain = sitk.Resample(brain, sitk.ReadImage("template.nii.gz"), interpolator=sitk.sitkNearestNeighbor)
    expected, found = sitk.GetArrayFromImage(brain) > 0, run.mean(0) > 250
    dice = 2 * (expected & found).sum() / (expected.sum() + found.sum())
    within("The Dice of the run's brain and the template's", dice, 0.89, 1)
    within("The change across the nod", np.abs(run[12] - run[11])[expected].mean(), 0, 15)


def radiotherapy() -> None:
    good_report("result")
    report = good_report("checks")
    assert report["outside_tolerance"] == []
    names = ["Target", "Thalamus_L", "Thalamus_R"]
    assert [row["name"] for row in report["structures"]] == names
    within("The lowest Dice", min(row["dice"] for row in report["structures"]), 0.9, 1)

    truth = runpy.run_path(str(SOURCE / "Examples/Guides/make_patient.py"))
    scan, structures, dose = (pydicom.dcmread(name) for name in ("new/0.dcm", "out/structures.dcm", "out/dose.dcm"))
    assert scan.StudyInstanceUID == structures.StudyInstanceUID == dose.StudyInstanceUID
    assert scan.FrameOfReferenceUID == dose.FrameOfReferenceUID
    assert [region.ROIName for region in structures.StructureSetROISequence] == names
    assert structures.ApprovalStatus == "UNAPPROVED"
    outline = np.concatenate([one.ContourData for one in structures.ROIContourSequence[0].ContourSequence])
    radii = np.linalg.norm(truth["in_the_plan"](outline.reshape(-1, 3)) - truth["TARGET"], axis=1)
    within("The target's mean error in mm", np.abs(radii - 14).mean(), 0, 0.7)
    expected = truth["gray"](truth["in_the_plan"](truth["points"]))
    errors = np.abs(dose.pixel_array * float(dose.DoseGridScaling) - expected)
    within("The dose's mean error in Gy", errors[expected > 6].mean(), 0, 0.6)


def cells_and_slides() -> None:
    assert len(np.genfromtxt("cells.csv", delimiter=",", names=True)) == 12
    report = good_report("tracks")
    assert [report[key] for key in ("cells", "tracks", "divisions", "gaps")] == [12 * 16 + 6, 14, 1, 0]
    assert_allclose(np.subtract(report["drift"][6], report["drift"][5]), [24, 10], atol=1.5)

    error = good_report("result")["landmark_error"]
    within("The error before, in micrometres", 1000 * error["before"]["mean"], 45.5, 46.5)
    within("The error after", 1000 * error["after"]["mean"], 0, 0.5)
    with tifffile.TiffFile("aligned.ome.tif") as slide:
        assert len(slide.series[0].levels) > 1
    first, aligned = (tifffile.imread(f"{name}.ome.tif") for name in ("first", "aligned"))
    assert aligned.shape == first.shape
    middles = [image[300:-300:4, 300:-300:4].mean(-1).ravel() for image in (first, aligned)]
    within("The slides' correlation", np.corrcoef(middles)[0, 1], 0.85, 1)  # Unaligned, it is 0.48.


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (first_registration, itk_pipeline, brain_to_template, radiotherapy, cells_and_slides)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("guides", nargs="*", metavar="GUIDE", help="a page's name without .md; by default, all")
    arguments = parser.parse_args()
    pages = SOURCE / "docs/guides"
    guides = arguments.guides or sorted(page.stem for page in pages.glob("*.md"))
    if not guides or set(guides) - set(CHECKS):
        parser.error(f"found the guides {guides}, and have checks for {list(CHECKS)}")

    with tempfile.TemporaryDirectory() as work:
        prefix = Path(work, "installed")
        subprocess.run(["cmake", "--install", arguments.build, "--prefix", prefix], check=True, stdout=subprocess.PIPE)
        path = os.pathsep.join([str(prefix / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        os.environ.update(PATH=path, SOURCE=str(SOURCE), CLREG_BACKEND="cpu")
        os.environ.pop("LD_LIBRARY_PATH", None)
        for guide in guides:
            print(f"== {guide}", flush=True)
            start = time.monotonic()
            Path(work, guide).mkdir()
            with chdir(Path(work, guide)):
                follow(pages / f"{guide}.md")
                CHECKS[guide]()
            print(f"== {guide} passed in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
