"""`evaluate`, against SimpleITK and SciPy, and a physicist's whole job."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import planning
import pydicom
import pytest
import samples
import SimpleITK as sitk
from conftest import phantom
from numpy.testing import assert_allclose
from planning import Scan, contours_of
from samples import mapped, values_of
from scipy import ndimage

import clreg

pytestmark = pytest.mark.usefixtures("here")
COLUMNS = ["label", "name", "dice", "mean_surface_distance", "hd95", "volume_ratio", "jacobian_min", "jacobian_max"]


def bend_over(image):
    spline = sitk.BSplineTransformInitializer(sitk.ConstantPad(image, [4] * 3, [4] * 3), [3] * image.GetDimension())
    spline.SetParameters(np.random.default_rng(2).uniform(-4, 4, spline.GetNumberOfParameters()).tolist())
    return spline


def pooled_distances(a, b, spacing):
    surfaces = [mask & ~ndimage.binary_erosion(mask) for mask in (a, b)]
    return np.concatenate([ndimage.distance_transform_edt(~to, spacing)[of] for of, to in (surfaces, surfaces[::-1])])


def determinants(transform, image):
    """Stock ITK's filter ignores direction, so the field is differentiated here."""
    places = image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
    field = values_of(sitk.TransformToDisplacementField(transform, sitk.sitkVectorFloat64, *places))
    axes = np.reshape(image.GetDirection(), (len(field), -1)) * image.GetSpacing()
    by_index = np.moveaxis(np.array([np.gradient(part) for part in field]), (0, 1), (-2, -1))
    return np.linalg.det(np.eye(len(field)) + by_index @ np.linalg.inv(axes))


@pytest.mark.parametrize("size", [[40, 36, 22], [48, 44]])
@pytest.mark.filterwarnings("ignore")
def test_the_figures_are_simpleitks_and_scipys(backend, size):
    fixed, moving = phantom(size), phantom(size, 2)
    labels = [sum(image > level for level in (60, 200, 350)) for image in (fixed, moving)]
    labels[1] = sitk.Shrink(labels[1], [1, 2, 1])  # On a grid of its own.
    transform, reverse = bend_over(fixed), sitk.TranslationTransform(len(size), [0.5] * len(size))
    points = np.random.default_rng(1).uniform(-10, 10, (2, 9, len(size)))
    given = {
        "fixed_labels": labels[0],
        "moving_labels": labels[1],
        "fixed_points": points[0],
        "moving_points": points[1],
    }
    result = clreg.evaluate(fixed, moving, transform, **given, reverse=reverse, output="out", check=False)
    report = result.report
    assert report["backend"] == backend

    warped = sitk.Resample(labels[1], fixed, transform, sitk.sitkNearestNeighbor)
    overlap = sitk.LabelOverlapMeasuresImageFilter()
    overlap.Execute(labels[0], warped)
    jacobian = determinants(transform, fixed)
    rows = list(csv.DictReader(Path("out/structures.csv").read_text("utf-8").splitlines()))
    assert [list(row) for row in rows] == [COLUMNS] * 3
    for label, (row, figures) in enumerate(zip(rows, result.structures, strict=True), 1):
        a, b = values_of(labels[0]) == label, values_of(warped) == label
        distances = pooled_distances(a, b, fixed.GetSpacing())
        expected = [
            overlap.GetDiceCoefficient(label),
            distances.mean(),
            np.percentile(distances, 95),
            b.sum() / a.sum(),
        ]
        expected += [jacobian[a].min(), jacobian[a].max()]
        assert (row["label"], row["name"]) == (str(label), "")
        assert_allclose([float(row[key]) for key in COLUMNS[2:]], expected, rtol=1e-3)
        assert_allclose([figures[key] for key in COLUMNS[2:]], expected, rtol=1e-3)
    assert_allclose([report["jacobian"][end] for end in ("min", "max")], [jacobian.min(), jacobian.max()], rtol=1e-3)

    errors = np.linalg.norm([transform.TransformPoint(point) for point in points[0]] - points[1], axis=1)
    assert_allclose(list(report["landmark_error"]["after"].values()), [errors.mean(), np.median(errors), errors.max()])
    grid = fixed.GetSize(), fixed.GetOrigin(), fixed.GetSpacing(), fixed.GetDirection()
    both = sitk.CompositeTransform([reverse, transform])
    misses = np.linalg.norm(values_of(sitk.TransformToDisplacementField(both, sitk.sitkVectorFloat64, *grid)), axis=0)
    misses = misses[values_of(sitk.Resample(moving * 0 + 1, fixed, transform, sitk.sitkNearestNeighbor)) > 0]
    assert_allclose(list(report["round_trip"].values()), [misses.mean(), np.median(misses), misses.max()], rtol=1e-6)


def test_the_verdict_is_the_one_that_register_gives(pair):
    result = clreg.register(*pair)
    report = clreg.evaluate(*pair, result.transform).report
    assert report["verdict"] == result.verdict == "good"
    for key in ("edge_alignment", "overlap", "volume_change"):
        assert_allclose(report[key], result.report[key], rtol=1e-3)


@pytest.mark.usefixtures("pair")
def test_a_wrong_transform_is_not_good(front):
    folding = bend_over(sitk.ReadImage("fixed.mha"))
    folding.SetParameters([12 * value for value in folding.GetParameters()])
    wrong = {
        "unrelated or misaligned": sitk.Euler3DTransform([0, 0, 0], 0, 0, 2, [0, 0, 0]),
        "do not overlap": sitk.TranslationTransform(3, [900, 0, 0]),
        "folds or mirrors": folding,
    }
    for reason, transform in wrong.items():
        sitk.WriteTransform(transform, "t.tfm")
        status, words = front.run("evaluate", "fixed.mha", "moving.mha", transform="t.tfm", output="out")
        report = json.loads(Path("out/report.json").read_text("utf-8"))
        assert report["verdict"] != "good" and status == (3 if report["verdict"] == "failed" else 0)
        assert reason in words and reason in Path("out/report.html").read_text("utf-8")


def test_figures_are_marked_against_the_users_tolerances(pair):
    labels = {"fixed_labels": pair[0] > 150, "moving_labels": pair[1] > 150}
    points = {"fixed_points": [[0, 0, 0]], "moving_points": [[2, 0, 0]]}
    near = sitk.TranslationTransform(3, [1.1, 0, 0])

    def outside(**tolerances):
        report = clreg.evaluate(*pair, near, **labels, **points, reverse=near, output="out", **tolerances).report
        page = Path("out/report.html").read_text("utf-8")
        assert page.count("<td class='outside'>") == len(report["outside_tolerance"])
        return {one["figure"] for one in report["outside_tolerance"]}

    assert outside() == {"round_trip"}
    assert outside(round_trip_tolerance=3, dice_tolerance=0.999, hd95_tolerance=0.1) == {"dice", "hd95"}
    strict = {"landmark_tolerance": 0.8, "distance_tolerance": 0.01, "jacobian_tolerance": [0.5, 0.9]}
    assert outside(**strict) == {"round_trip", "landmark_error", "mean_surface_distance", "jacobian_max"}
    with pytest.raises(clreg.InputError, match="dice_tolerance: must be from 0 to 1"):
        outside(dice_tolerance=80)


def test_a_structure_that_misses_the_image_has_no_distance(pair):
    inside, beyond = pair[0] > 150, pair[1] > 150
    beyond.SetOrigin([500, 0, 0])
    beyond = sitk.ConstantPad(beyond, [1] * 3, [1] * 3)
    shift = sitk.TranslationTransform(3, [2, 0, 0])
    result = clreg.evaluate(*pair, shift, fixed_labels=inside, moving_labels=beyond, output="out")
    assert Path("out/structures.csv").read_text("utf-8").splitlines()[1] == "1,,0.0,,,0.0,1.0,1.0"
    assert [one["figure"] for one in result.report["outside_tolerance"]] == COLUMNS[2:5]


def test_what_does_not_belong_together_is_refused(front):
    old = Scan("old", 1, shape=(8, 8, 4))
    Scan("new", 2, shape=(8, 8, 4))
    Scan("stranger", 3, shape=(8, 8, 4), PatientID="P2")
    old.structure_set("rs.dcm", [("A", "", [0, 0, 0], old.ball([0, 0, 0], 3))])
    old.structure_set("twice.dcm", [(name, "", [0, 0, 0], old.ball([0, 0, 0], 3)) for name in "Aa"])
    sitk.WriteTransform(sitk.AffineTransform(3), "t.tfm")
    usual = {"transform": "t.tfm", "output": "out"}
    labels = {"fixed_labels": "rs.dcm", "moving_labels": "twice.dcm"}
    front.refuses("stranger: is of the patient P2, but new is of P1", "evaluate", "new", "stranger", **usual)
    front.refuses("rs.dcm: belongs to another frame of reference than new", "evaluate", "new", "old", **usual, **labels)
    front.refuses("twice.dcm: has several structures called A", "evaluate", "old", "old", **usual, **labels)


def test_from_two_scans_structures_and_a_dose_to_the_page(command):
    def to_old(points):
        return points + [2, -1.5, 1] + 1.5 * np.sin(np.roll(points, 1, -1) / 12)

    def gray(points):
        return 60 * np.exp(-((points - [-6, 4, 1]) ** 2).sum(-1) / 500)

    old, new = Scan("old", 1), Scan("new", 2, planning.centred(spacing=(1.1, 1.1, 2)), to_old)
    regions = [("Body", "EXTERNAL", [0, 255, 0], old.ball([0, 0, 0], 19)), *planning.shapes(old)[1::3]]
    old.structure_set("rs.dcm", regions)
    old.dose("dose.dcm", gray)
    inside = [np.linalg.norm(to_old(new.points) - at, axis=-1) < r for at, r in (([0, 0, 0], 19), ([-6, 4, 1], 13))]
    samples.save("truth.nii", np.uint8(2 * inside[1]), new.affine, 1002)

    command("register new old -o result --export dicom")
    command("register old new -o back")
    command("apply rs.dcm -r new -t result/registration.dcm -o out/rs.dcm")
    command("apply dose.dcm -r new -t result/registration.dcm -o out/dose.dcm")
    command("evaluate new old -t result/registration.dcm --reverse back/transform.h5 -o checks"
            " --fixed-labels truth.nii --moving-labels rs.dcm")  # fmt: skip

    for name, expected in zip(("Body", "PTV ø"), inside, strict=True):
        assert planning.dice(values_of(clreg.apply(f"out/rs.dcm@{name}", "new")), expected) > 0.97
    assert_allclose(to_old(contours_of("out/rs.dcm")["Iso"][0]), contours_of("rs.dcm")["Iso"][0], atol=0.4)
    dose = pydicom.dcmread("out/dose.dcm")
    assert np.abs(dose.pixel_array.T * float(dose.DoseGridScaling) - gray(to_old(new.points)))[inside[0]].mean() < 0.5
    (reference,) = dose.ReferencedSpatialRegistrationSequence
    assert reference.ReferencedSOPInstanceUID == pydicom.dcmread("result/registration.dcm").SOPInstanceUID
    points = new.points[inside[0]][::50]
    exact = mapped(sitk.ReadTransform("result/transform.h5"), points)
    assert np.linalg.norm(clreg.points(points, "result/registration.dcm") - exact, axis=1).max() < 0.01

    report, page = (
        json.loads(Path("checks/report.json").read_text("utf-8")),
        Path("checks/report.html").read_text("utf-8"),
    )
    assert (report["verdict"], report["outside_tolerance"]) == ("good", [])
    assert report["structures"][0]["name"] == "PTV ø" and report["structures"][0]["dice"] > 0.93
    assert report["round_trip"]["mean"] < 0.5
    for text in ("Phantom^Åsa", "CT series 1, Scan 1, of 20260101", "2.25.22", "PTV ø", "no medical device"):
        assert text in page
    if shutil.which("dciodvfy"):
        for name in ("result/registration.dcm", "out/rs.dcm", "out/dose.dcm"):
            planning.assert_is_valid(name)
