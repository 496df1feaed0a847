"""With no options, a result is right or the input is refused."""

import json
from pathlib import Path

import nibabel as nib
import numpy as np
import PIL.Image
import pytest
import samples
import SimpleITK as sitk
from conftest import DATA, phantom
from numpy.testing import assert_allclose, assert_array_equal
from samples import FLIP, grid, indices, noise, save, square, through, values_of, write

import clreg

SHAPE = (24, 20, 16)
LABELS = (indices(SHAPE) // 4 @ [1, 7, 50]).astype(np.int16)
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="CLREG_TEST_DATA is not set")


@pytest.fixture(autouse=True)
def shift(here):
    sitk.WriteTransform(sitk.TranslationTransform(3, [3.3, 0.4, 0.7]), "shift.tfm")
    sitk.WriteTransform(sitk.TranslationTransform(2, [3.3, 0.4]), "flat.tfm")


def values_in(name):
    return set(np.unique(sitk.GetArrayFromImage(sitk.ReadImage(name))))


def report_in(folder):
    return json.loads(Path(folder, "report.json").read_text())


@pytest.mark.parametrize("suffix", ["nii.gz", "mha", "nrrd", "vtk", "tif"])
@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_labels_stay_labels(front, suffix, dtype):
    sitk.WriteImage(sitk.GetImageFromArray(LABELS.astype(dtype)), f"a.{suffix}")
    front("apply", f"a.{suffix}", reference=f"a.{suffix}", transform="shift.tfm", output="b.nii")
    front("crop_resize", f"a.{suffix}", size=[17, 13, 11], box=[0, 0, 0, 1, 1, 1], output="c.nii")
    for name in ("b.nii", "c.nii"):
        assert values_in(name) <= set(LABELS.flat) and len(values_in(name)) > 90


def test_labels_stay_labels_in_a_registration_a_picture_and_tilted_dicom(front):
    save("a.nii", LABELS, FLIP)
    save("b.nii", LABELS, FLIP @ nib.affines.from_matvec(np.eye(3), [1.4, 0.3, 0.5]))
    save("grid.nii", LABELS, FLIP @ nib.affines.from_matvec(0.7 * np.eye(3), [1, 1, 1]))
    front("register", "grid.nii", "b.nii", transform="affine", output="out")
    assert values_in("out/warped.nii.gz") <= set(LABELS.flat)
    PIL.Image.fromarray(LABELS[..., 0].astype(np.uint8) * 5).save("a.png")
    front("apply", "a.png", reference="a.png", transform="flat.tfm", output="b.png")
    assert values_in("b.png") <= values_in("a.png")
    for z in range(16):
        place = nib.affines.from_matvec(np.eye(3), [0, 0.3 * z, 0.03 * z * z])
        write(samples.dicom("2", "CT", LABELS[..., z], **samples.plane_of(place, z)), f"tilted/{z}.dcm")
    front("apply", "tilted", reference="tilted", output="c.nii")
    assert values_in("c.nii") <= set(LABELS.flat)


def test_intensities_are_interpolated(front, pair):
    out = front.read("fixed.mha", transform="shift.tfm")
    assert_allclose(values_of(out), values_of(sitk.Resample(pair[0], sitk.ReadTransform("shift.tfm"))), atol=1)


@needs_data
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("spacing", [None, 4])
def test_real_labels_and_scans_are_told_apart(spacing):
    files = [*DATA.glob("brain/*.nii.gz"), *DATA.glob("lung/*.nii.gz"), *DATA.glob("suite/*/*.nii.gz")]
    assert len(files) > 8
    for file in files:
        image = sitk.ReadImage(file)
        if image.GetDimension() == 3:
            if spacing:
                image = image[tuple(slice(None, None, max(1, round(spacing / step))) for step in image.GetSpacing())]
            picks = sitk.Image([12] * 3, sitk.sitkUInt8)
            picks.SetDirection(image.GetDirection())
            picks.SetOrigin(image.TransformContinuousIndexToPhysicalPoint([size / 7 for size in image.GetSize()]))
            picks.SetSpacing((np.multiply(image.GetSpacing(), image.GetSize()) / 17.3).tolist())
            kind = "nearest" if any(word in file.name for word in ("seg", "mask", "tumour")) else "linear"
            actual, expected = (values_of(clreg.apply(image, picks, interpolation=one)) for one in ("auto", kind))
            assert_array_equal(actual, expected, str(file))


def test_beyond_a_ct_lies_air(front, pair):
    for name, image in zip(("a.nii", "b.nii"), pair, strict=True):
        sitk.WriteImage(image - 1024, name)
    front("register", "a.nii", "b.nii", transform="translation", output="out")
    out = front.read("b.nii", "a.nii", transform="out/transform.h5")
    assert_array_equal(values_of(out), values_of(sitk.ReadImage("out/warped.nii.gz")))
    front("crop_resize", "a.nii", size=[4, 4, 4], box=[0, 0, 0, 3, 3, 3], output="c.nii")
    assert sitk.ReadImage("c.nii")[3, 3, 3] == -1024


@pytest.mark.parametrize(
    ("operation", "value", "oracle"),
    [("subtract", 1024, np.subtract), ("divide", 300, np.divide), ("multiply", 400, np.multiply), ("add", 0.5, np.add)],
)
def test_arithmetic_gives_its_result(front, operation, value, oracle):
    values = noise(SHAPE, dtype=np.uint16)
    save("a.nii", values, FLIP)
    assert front("math", "a.nii", operation, value, output="b.nii") == ""
    assert_allclose(nib.load("b.nii").get_fdata(), oracle(values.astype(float), value), rtol=1e-6)


def test_clipping_is_counted_over_every_volume(front):
    values = np.full((*SHAPE, 3), 9, np.uint16)
    values[:5, 0, 0, 2] = 300
    save("a.nii", values, FLIP)
    assert "5 voxels" in front("apply", "a.nii", reference="a.nii", type="uint8", output="b.nii")


def test_nan_in_nifti_is_nan(front):
    values = noise(SHAPE)
    values[3:6] = np.nan
    save("a.nii", values, FLIP)
    assert_array_equal(values_of(front.read("a.nii", interpolation="nearest")), values)
    assert clreg.histogram("a.nii")[0].sum() == np.isfinite(values).sum()


@pytest.mark.parametrize("output", ["b.vtk", "b.tif"])
def test_a_format_that_would_move_an_image_is_refused(front, output):
    save("a.nii", noise(SHAPE), grid(1))
    front.refuses("cannot hold", "apply", "a.nii", reference="a.nii", output=output)


def test_one_scene_at_two_resolutions_is_one_scene(front):
    scene = PIL.Image.fromarray((sitk.GetArrayFromImage(phantom([64, 60])) // 5).astype(np.uint8))
    scene.save("a.jpg", dpi=(72, 72), quality=98)
    scene.save("b.jpg", dpi=(300, 300), quality=98)
    scene.point(lambda value: value > 30).save("mask.png")
    Path("points.csv").write_text("x (px),y (px)\n20,30\n40,10\n")
    scores = {"fixed_labels": "mask.png", "moving_labels": "mask.png"}
    scores |= {"fixed_points": "points.csv", "moving_points": "points.csv"}
    front("register", "a.jpg", "b.jpg", transform="rigid", output="out", **scores)
    assert report_in("out")["dice"]["after"] == 1
    assert report_in("out")["landmark_error"]["after"]["max"] < 0.05


@pytest.mark.parametrize("axes", [np.diag([-1, -1, 1]), [[0, 0, 1], [1, 0, 0], [0, 1, 0]], np.diag([-1, 1, 1])])
@pytest.mark.parametrize("kind", ["relative", "absolute"])
def test_a_fnirt_field_is_right_or_refused(front, axes, kind):
    from fsl.data.image import Image

    save("moving.nii", noise(SHAPE), nib.affines.from_matvec(2.0 * np.array(axes), [9, 4, -20]))
    voxels = through(save("fixed.nii", noise(SHAPE), np.diag([-2.0, 2, 2, 1])).affine, indices(SHAPE))
    vectors = through(Image("moving.nii").getAffine("world", "fsl"), voxels + [1, 2, 3])
    vectors -= (kind == "relative") * through(Image("fixed.nii").getAffine("world", "fsl"), voxels)
    save("field.nii", vectors, np.diag([-2.0, 2, 2, 1]), 2006)
    Path("a.txt").write_text("10 -10 10")
    for name in ("field.nii", f"[field.nii,{kind}]"):
        status, words = front.run("points", "a.txt", transform=name, moving="moving.nii", output="b.txt")
        if status == 0 or name != "field.nii":
            assert_allclose(np.loadtxt("b.txt"), [9, -12, 13], atol=1e-3)
        else:
            assert status == 2 and "[field.nii,absolute]" in words


def test_labels_that_lie_elsewhere_are_refused(front, pair):
    sitk.WriteImage(sitk.GetImageFromArray(sitk.GetArrayFromImage(pair[1] > 250)), "lost.nii")
    front.refuses("lost.nii", "segment", "fixed.mha", atlas=[("moving.mha", "lost.nii")], output="out")
    samples.ct_series("ct", noise(SHAPE, dtype=np.int16), grid(1))
    regions = samples.structure_set([(1, "Body", [square(1.5, 9.5, z) for z in (3, 4, 5)])], grid(1))
    regions.FrameOfReferenceUID = regions.StructureSetROISequence[0].ReferencedFrameOfReferenceUID = "2.25.99"
    write(regions, "rs.dcm")
    front.refuses("frame of reference", "apply", "rs.dcm", reference="ct", output="a.nii")
    front.refuses("frame of reference", "register", "ct", "ct", fixed_mask="rs.dcm", output="out")


def test_an_array_goes_through_a_result_on_its_moving_grid(pair):
    result = clreg.register(*pair, transform="translation")
    labels = pair[1] > 250
    expected = sitk.GetArrayFromImage(clreg.apply(labels, pair[0], result))
    assert_array_equal(clreg.apply(sitk.GetArrayFromImage(labels), pair[0], result), expected)
    with pytest.raises(clreg.InputError, match="shape"):
        clreg.apply(sitk.GetArrayFromImage(labels)[1:], pair[0], result)


def test_named_points_are_paired_by_name(front, pair):
    Path("a.csv").write_text("name,x,y,z\nA,-9,0,0\nB,5,9,3\nC,0,-4,8\nD,3,14,-5\n")
    Path("b.csv").write_text("name,x,y,z\nC,2,-4,8\nA,-7,0,0\nD,5,14,-5\nB,7,9,3\n")
    front("register", "fixed.mha", "moving.mha", transform="rigid", guide_points=("a.csv", "b.csv"), output="out")
    assert report_in("out")["guide_landmark_error"]["after"]["max"] < 0.1


def test_guide_points_turn_over_a_section_that_lies_face_down(front):
    section = sitk.GetArrayFromImage(phantom([64, 60]))
    sitk.WriteImage(sitk.GetImageFromArray(section), "a.mha")
    sitk.WriteImage(sitk.GetImageFromArray(section[:, ::-1]), "b.mha")
    points = np.array([[10, 12], [50, 15], [30, 48], [14, 40]])
    np.savetxt("a.txt", points)
    np.savetxt("b.txt", points * [-1, 1] + [63, 0])
    front("register", "a.mha", "b.mha", transform="rigid", guide_points=("a.txt", "b.txt"), output="out")
    assert_allclose(sitk.ReadTransform("out/transform.h5").TransformPoint([20, 30]), [43, 30], atol=0.1)
    assert "mirror" in json.dumps(report_in("out")["choices"] + report_in("out")["warnings"])


def test_a_failed_verdict_is_a_failure(front):
    for seed in (1, 2):
        save(f"{seed}.nii", noise((64, 64), seed), FLIP)
    front("register", "1.nii", "2.nii", transform="rigid", output="out", status=3)
    assert report_in("out")["verdict"] == "failed"


def test_a_mistyped_member_is_refused_before_any_work(front, pair):
    front.refuses("movnig.mha", "template", ["fixed.mha", "moving.mha", "movnig.mha"], output="out")
    sitk.WriteImage(pair[1] > 250, "labels.mha")
    atlas = [("moving.mha", "labels.mha"), ("moving.mha", "lables.mha")]
    front.refuses("lables.mha", "segment", "fixed.mha", atlas=atlas, output="out")


def test_frames_with_counts_are_corrected_though_the_first_have_none(front):
    moves, random = [0, 0, 0, 0, 1.5, 3, -2], np.random.default_rng(1)
    rates = [0.0002, 0.0005, 0.001, 1, 1, 1, 1]
    frames = [values_of(phantom([32, 30, 20], move)) * rate for move, rate in zip(moves, rates, strict=True)]
    save("pet.nii", random.poisson(np.stack(frames, -1)).astype(np.float32), samples.affine_of(phantom([32, 30, 20])))
    assert front.run("series", "pet.nii", output="out")[0] in (0, 3)
    places = np.array([sitk.ReadTransform(f"out/transforms/000{n}.h5").TransformPoint([0, 0, 0]) for n in range(3, 7)])
    assert_allclose(places - places[0], np.outer(moves[3:], [1, 0, 0]), atol=0.3)
