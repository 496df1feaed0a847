"""What DICOM's attributes say of its pixels holds on the way in, and stays true on the way out."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pydicom
import pytest
import samples
import SimpleITK as sitk
from conftest import DATA
from numpy.testing import assert_allclose, assert_array_equal
from samples import dicom, grid, item, noise, plane_of, square, values_of, write

import clreg

pytestmark = pytest.mark.usefixtures("here")
PUBLIC = sorted(DATA.glob("formats/*.dcm"))
SLICES = np.diag([-1.0, -1, 2, 1])


def written(folder):
    return [pydicom.dcmread(file) for file in sorted(Path(folder).iterdir())]


def values_in_pydicom(file):
    data = pydicom.dcmread(file)
    if data.PhotometricInterpretation == "PALETTE COLOR":
        colours = pydicom.pixels.apply_color_lut(data.pixel_array, data)
        # It takes a big-endian palette for a little-endian one.
        return colours if data.file_meta.TransferSyntaxUID.is_little_endian else colours.byteswap()
    return pydicom.pixels.apply_modality_lut(data.pixel_array, data) * float(data.get("DoseGridScaling", 1))


@pytest.mark.skipif(not PUBLIC, reason="CLREG_TEST_DATA is not set")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("file", PUBLIC, ids=lambda file: file.name)
def test_a_public_file_has_pydicoms_values(file):
    if file.name == "SC_rgb_jpeg.dcm":  # Its elements are implicit, under a transfer syntax that says explicit.
        with pytest.raises(clreg.InputError, match="damaged"):
            clreg.histogram(file)
        return
    expected = values_in_pydicom(file).squeeze()
    actual = sitk.GetArrayFromImage(clreg.apply(file, file, interpolation="nearest")).squeeze()
    # JPEG leaves its decoders some room, in the transform and in how they widen the colours.
    is_jpeg = pydicom.dcmread(file).file_meta.TransferSyntaxUID == pydicom.uid.JPEGBaseline8Bit
    assert_allclose(actual, expected, rtol=1e-6, atol=3 if is_jpeg else 0)


def test_an_ultrasound_region_gives_the_spacing(front):
    region = item(RegionSpatialFormat=1, PhysicalUnitsXDirection=3, PhysicalUnitsYDirection=3)
    region.update({"PhysicalDeltaX": 0.026, "PhysicalDeltaY": 0.026})
    write(dicom("6.1", "US", noise((8, 6), dtype=np.uint8), SequenceOfUltrasoundRegions=[region]), "a.dcm")
    assert_allclose(front.read("a.dcm").GetSpacing()[:2], [0.26, 0.26])


def test_a_binary_segmentation_is_ones_and_a_parametric_map_floats(front):
    values = noise((8, 6, 3))
    data = samples.enhanced(values.astype(np.uint8), grid(1), [(z, 1, 1) for z in range(3)])
    for group in data.PerFrameFunctionalGroupsSequence:
        del group.PixelValueTransformationSequence
    data.update({"Modality": "SEG", "SegmentationType": "BINARY", "BitsAllocated": 1, "BitsStored": 1, "HighBit": 0})
    data.PixelData = pydicom.pixels.pack_bits(values.T > 100)
    write(data, "seg.dcm")
    assert_array_equal(values_of(front.read("seg.dcm")), values > 100)
    for name in ("PixelData", "SegmentationType", "BitsStored", "HighBit", "PixelRepresentation"):
        del data[name]
    data.update({"Modality": "MR", "BitsAllocated": 32, "FloatPixelData": values.T.tobytes()})
    write(data, "map.dcm")
    assert_allclose(values_of(front.read("map.dcm")), values, rtol=1e-5)


@pytest.mark.parametrize(
    "parts",
    [
        {"echo1": {"EchoTime": 5, "EchoNumbers": 1}, "echo2": {"EchoTime": 9, "EchoNumbers": 2}},
        {
            "magnitude": {"ImageType": ["ORIGINAL", "PRIMARY", "M"]},
            "phase": {"ImageType": ["ORIGINAL", "PRIMARY", "P"]},
        },
    ],
)
def test_a_part_of_a_series_is_chosen_by_name(front, parts):
    Path("mr").mkdir()
    for seed, (name, attributes) in enumerate(parts.items()):
        samples.ct_series(f"mr/{name}", noise((6, 5, 3), seed, np.int16), grid(1), Modality="MR", **attributes)
    front.refuses("@" + ".*@".join(parts), "apply", "mr", reference="mr", output="a.nii")
    for seed, name in enumerate(parts):
        assert_array_equal(values_of(front.read(f"mr@{name}")), noise((6, 5, 3), seed, np.int16))


def test_private_elements_are_neither_mentioned_nor_copied(front, capfd):
    code = item(CodeValue="1", CodingSchemeDesignator="99X", CodeMeaning="Chest")
    code.private_block(0x0011, "Maker", create=True).add_new(1, "LO", "secret")
    samples.ct_series("ct", noise((6, 5, 10), dtype=np.int16), grid(1), True, ProcedureCodeSequence=[code])
    assert front("apply", "ct", reference="ct", output="out") == capfd.readouterr().err == ""
    for data in written("out"):
        assert data.ProcedureCodeSequence[0].CodeMeaning == "Chest"
        assert not any(element.is_private for element in data.iterall())


def test_clips_are_as_thick_as_their_slices(front):
    samples.ct_series("ct", noise((8, 8, 24), dtype=np.int16), SLICES)
    write(samples.structure_set([(1, "Clips", [square(1.5, 4.5, z) for z in (3, 11, 19)])], SLICES), "rs.dcm")
    front("apply", "rs.dcm", reference="ct", output="a.nii")
    assert {z: n for z, n in enumerate(values_of(sitk.ReadImage("a.nii")).sum((0, 1))) if n} == {3: 9, 11: 9, 19: 9}


def test_a_cylinder_drawn_on_uneven_slices_has_no_gap(front):
    heights = [0, 1, 2, 3, 4, 5, 7, 9, 11, 13, 15, 17]
    steps = np.diag([-1.0, -1, 3, 1])
    write(samples.structure_set([(1, "Cord", [square(1.5, 4.5, z) for z in heights])], steps), "rs.dcm")
    samples.save("grid.nii", noise((8, 8, 18)), steps)
    front("apply", "rs.dcm", reference="grid.nii", output="a.nii")
    assert_array_equal(values_of(sitk.ReadImage("a.nii")).sum((0, 1)), [9] * 18)


@pytest.mark.parametrize(
    ("kind", "modality", "name", "values"),
    [("4", "MR", "DiffusionBValue", [0, 500, 1000]), ("128", "PT", "FrameReferenceTime", [30000, 90000, 180000])],
)
def test_each_volume_keeps_its_own_attributes(front, kind, modality, name, values):
    for n, (value, z) in enumerate((value, z) for value in values for z in range(3)):
        own = {name: value, "InstanceNumber": n + 1, "LargestImagePixelValue": 199}
        write(dicom(kind, modality, noise((6, 5), n, np.uint16), **plane_of(grid(1), z), **own), f"in/{n}.dcm")
    front("apply", "in", reference="in", output="out")
    assert [data[name].value for data in written("out")] == list(np.repeat(values, 3))
    assert not any("LargestImagePixelValue" in data for data in written("out"))


def test_a_radiograph_displays_as_before(front):
    shown = {"WindowCenter": 80, "WindowWidth": 100, "PixelSpacing": [0.2, 0.2]}
    data = dicom("1", "CR", noise((8, 6), dtype=np.uint16), **shown)
    data.PhotometricInterpretation = "MONOCHROME1"
    write(data, "a.dcm")
    front("apply", "a.dcm", reference="a.dcm", output="out")
    (out,) = written("out")
    assert (out.PhotometricInterpretation, out.WindowCenter, out.WindowWidth) == ("MONOCHROME1", 80, 100)
    assert_array_equal(pydicom.pixels.apply_modality_lut(out.pixel_array, out), data.pixel_array)


def test_a_difference_of_doses_keeps_its_sign(front):
    data = samples.dose(np.full((6, 5, 4), -20000, np.int32), grid(1), np.arange(4) * 2.5)
    data.DoseType = "ERROR"
    write(data, "a.dcm")
    front("apply", "a.dcm", reference="a.dcm", output="b.dcm")
    out = pydicom.dcmread("b.dcm")
    assert_allclose(out.pixel_array * float(out.DoseGridScaling), -2, atol=1e-5)


def errors_in(file):
    words = subprocess.run(["dciodvfy", file], capture_output=True, text=True).stderr
    return {line.split(" Module=")[0] for line in words.splitlines() if line.startswith("Error")}


@pytest.mark.skipif(not (PUBLIC and shutil.which("dciodvfy")), reason="needs CLREG_TEST_DATA and dciodvfy")
@pytest.mark.parametrize("name", ["emri_small.dcm", "CT_small.dcm", "MR_small.dcm"])
def test_dciodvfy_finds_no_new_error(front, name):
    source = str(PUBLIC[0].parent / name)
    front("apply", source, reference=source, output="out")
    assert errors_in(min(Path("out").iterdir())) <= errors_in(source)
