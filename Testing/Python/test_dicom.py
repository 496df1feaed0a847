"""DICOM that pydicom wrote, or reads."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
import pytest
import samples
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from samples import FLIP, affine_of, grid, noise, square, through, values_of, write

import clreg

pytestmark = pytest.mark.usefixtures("here")


def read(name):
    return clreg.apply(name, name)


def assert_is(image, values, affine):
    """Whichever way its slices run."""
    turned = nib.affines.from_matvec(np.diag([1, 1, -1]), [0, 0, values.shape[2] - 1])
    if np.linalg.det(affine) < 0:
        values, affine = values[:, :, ::-1], affine @ turned
    assert_allclose(affine_of(image), affine, atol=1e-3)
    assert_allclose(values_of(image), values, rtol=1e-6)


@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.parametrize("implicit", [False, True])
def test_a_dose_is_in_gray(left_handed, implicit):
    counts = noise((6, 5, 4), dtype=np.uint32) * 3000
    counts[0, 0, 0] = 600000
    write(samples.dose(counts, grid(1, left_handed), np.arange(4) * (-2.5 if left_handed else 2.5), implicit), "d.dcm")
    assert_is(read("d.dcm"), counts / 10000, grid(1, left_handed))


@pytest.mark.parametrize("count", [7, 9])
@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.filterwarnings("ignore:The DICOM readers")
def test_mosaics_are_volumes_where_nibabel_has_them(count, left_handed):
    from nibabel.nicom.dicomwrappers import wrapper_from_file

    tiles, affine = noise((16, 16, count, 3), dtype=np.uint16), grid(2, left_handed)
    for time in range(3):
        write(samples.mosaic(tiles[..., time], affine, time + 1), f"run/{9 - time}.dcm")
    assert_allclose(FLIP @ wrapper_from_file("run/9.dcm").affine[:, [1, 0, 2, 3]], affine, atol=1e-3)
    assert_is(read("run/9.dcm"), tiles[..., 0], affine)
    assert_is(read("run"), tiles, affine)
    assert read("run").GetSpacing()[3] == 2
    anonymous = pydicom.dcmread("run/9.dcm")
    anonymous.remove_private_tags()
    write(anonymous, "a.dcm")
    with pytest.raises(clreg.InputError, match="how many tiles"):
        read("a.dcm")


@pytest.mark.parametrize("syntax", [None, pydicom.uid.RLELossless])
def test_enhanced_frames_have_their_own_place_time_and_slope(said, syntax):
    frames = [(z, time, 0.5 + z) for z in (2, 0, 3, 1) for time in (2, 1)]
    stored, expected = noise((6, 5, 8), dtype=np.uint16), np.zeros((6, 5, 4, 2))
    for n, (z, time, slope) in enumerate(frames):
        expected[:, :, z, time - 1] = stored[..., n] * slope - 10
    data = samples.enhanced(stored, grid(3), frames)
    if syntax:
        data.compress(syntax)
    write(data, "e.dcm")
    assert_is(read("e.dcm"), expected, grid(3))
    assert said("apply e.dcm -r e.dcm -o e.nii") == ""
    assert_array_equal(nib.load("e.nii").dataobj, expected)
    assert nib.load("e.nii").header.get_zooms()[3] == np.float32(0.8)
    for n, group in enumerate(data.PerFrameFunctionalGroupsSequence):
        group.MREchoSequence = [samples.item(EffectiveEchoTime=n % 2 + 1)]
    write(data, "e.dcm")
    with pytest.raises(clreg.InputError, match="same position"):
        read("e.dcm")


@pytest.mark.parametrize("left_handed", [False, True])
def test_a_structure_set_is_labels(left_handed):
    affine = grid(4, left_handed)
    ring = [square(*edges, z) for z in (1, 2, 3) for edges in ((0.5, 8.5), (5.5, 7.5))]
    write(samples.structure_set([(7, "Target", [square(1.5, 3.5, 2)]), (2, "Body", ring)], affine), "study/rs.dcm")
    samples.ct_series("study", noise((12, 10, 6), dtype=np.int16), affine)
    samples.save("grid.nii", noise((12, 10, 6)), affine)
    body = np.zeros((12, 10, 6))
    body[1:9, 1:9, 1:4] = 2
    body[6:8, 6:8] = 0
    assert_array_equal(values_of(clreg.apply("study/rs.dcm@body", "grid.nii")), body)
    with pytest.raises(clreg.InputError, match="Body and Target overlap.*FILE@Body and FILE@Target"):
        clreg.apply("study/rs.dcm", "grid.nii")
    write(samples.structure_set([(7, "Target", [square(1.5, 3.5, 4)]), (2, "Body", ring)], affine), "study/rs.dcm")
    body[2:4, 2:4, 4] = 7
    assert_array_equal(values_of(clreg.apply("study/rs.dcm", "grid.nii")), body)
    assert_array_equal(values_of(clreg.apply("study/rs.dcm", "grid.nii", sitk.AffineTransform(3))), body)
    assert read("study").GetSize() == (12, 10, 6)
    labels = {"fixed_labels": "study/rs.dcm@2", "moving_labels": "study/rs.dcm@2", "fixed_mask": "study/rs.dcm@2"}
    assert clreg.register("study", "study", transform="translation", **labels).report["dice"]["before"] == 1
    with pytest.raises(clreg.InputError, match="choose one of @Target, @Body"):
        read("study/rs.dcm@Liver")


@pytest.mark.parametrize(("implicit", "left_handed", "type"), [(False, False, None), (True, True, "float32")])
def test_a_warped_series_is_a_derived_one(implicit, left_handed, type):
    transform = samples.bent_transform()
    samples.ct_series(
        "moving", noise((12, 10, 8), dtype=np.int16), grid(1), implicit, RescaleIntercept=-100, RescaleSlope=1, KVP=120
    )
    samples.ct_series("fixed", noise((9, 8, 5), dtype=np.int16), grid(2), FrameOfReferenceUID="2.25.99")
    samples.save("fixed.nii", noise((9, 8, 5)), grid(2, True))
    warped = clreg.apply("moving", "fixed.nii" if left_handed else "fixed", transform, type=type, output="out")
    slices = [pydicom.dcmread(file) for file in sorted(Path("out").iterdir())]
    old = [pydicom.dcmread(file) for file in Path("moving").iterdir()]
    assert len({data.SOPInstanceUID for data in slices + old}) == 13
    assert len({data.SeriesInstanceUID for data in slices + old}) == 2
    for z, data in enumerate(slices):
        assert (data.PatientID, data.StudyInstanceUID, data.KVP, data.ImageType[0]) == ("P1", "2.25.1", 120, "DERIVED")
        assert data.FrameOfReferenceUID != "2.25.3" and (data.FrameOfReferenceUID == "2.25.99") != left_handed
        assert data.SOPInstanceUID.is_valid and data.SOPInstanceUID == data.file_meta.MediaStorageSOPInstanceUID
        assert not any(element.is_private for element in data)
        assert_allclose(data.pixel_array.T * float(data.RescaleSlope), values_of(warped)[..., z], atol=0.002)
        for key, expected in samples.plane_of(affine_of(warped), z).items():
            assert_allclose(np.array(data[key].value, float), np.array(expected, float), atol=1e-4)
    with pytest.raises(clreg.InputError, match="not empty"):
        clreg.apply("moving", "fixed", output="out")


def test_a_warped_dose_is_a_dose():
    write(samples.dose(noise((12, 10, 8), dtype=np.uint32) * 3000, grid(1), np.arange(8) * 2.5), "d.dcm")
    samples.save("fixed.nii", noise((9, 8, 5)), grid(2, True))
    warped = clreg.apply("d.dcm", "fixed.nii", samples.bent_transform(), output="out.dcm")
    data = pydicom.dcmread("out.dcm")
    assert_allclose(data.pixel_array.T * float(data.DoseGridScaling), values_of(warped), atol=1e-5)
    normal = np.cross(*np.reshape(data.ImageOrientationPatient, (2, 3)))
    last = np.array(data.ImagePositionPatient) + data.GridFrameOffsetVector[-1] * normal
    assert_allclose(last, through(FLIP @ grid(2, True), [0, 0, 4]), atol=1e-4)


def test_a_series_keeps_its_times_and_bears_rounded_positions():
    values = noise((6, 5, 3), dtype=np.int16)
    for time, trigger in enumerate((0, 40, 80)):
        jittered = nib.affines.from_matvec(np.eye(3), [2e-5 * time, 0, 0]) @ grid(1)
        Path("cine").mkdir(exist_ok=True)
        samples.ct_series(
            f"cine/{time}", values, jittered, TriggerTime=trigger, RepetitionTime=3, AcquisitionNumber=time
        )
    assert clreg.apply("cine", "cine", output="out").GetSpacing()[3] == read("out").GetSpacing()[3] == 0.04
    samples.ct_series("cine/3", values, grid(1), TriggerTime=900, AcquisitionNumber=3)
    with pytest.warns(UserWarning, match="not evenly spaced in time"):
        read("cine")


def test_a_segmentation_with_gaps_is_not_filled_in():
    data = samples.enhanced(noise((6, 5, 4), dtype=np.uint8), grid(1), [(z, 1, 1) for z in (0, 1, 5, 6)])
    data.Modality = "SEG"
    write(data, "s.dcm")
    with pytest.raises(clreg.InputError, match="frames left out"):
        read("s.dcm")
