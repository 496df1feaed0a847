"""Image files mean what their headers say, and apply says what an output loses."""

from pathlib import Path

import nibabel as nib
import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from samples import FLIP, affine_of, bent_transform, grid, indices, mapped, noise, save, through

import clreg

pytestmark = pytest.mark.usefixtures("here")
SHAPE = (12, 10, 8)


def copied(name, output="out.nii"):
    clreg.apply(name, name, output=output)
    return nib.load(output)


@pytest.mark.parametrize("shear", [0, 0.002, 0.3])
@pytest.mark.parametrize("has_qform", [False, True])
@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.filterwarnings("ignore:.*(sform and qform|sheared grid)")
def test_voxels_lie_where_the_sform_puts_them(shear, has_qform, left_handed):
    affine = grid(1, left_handed) @ nib.affines.from_matvec([[1, shear, 0], [0, 1, shear], [0, 0, 1]], [0, 0, 0])
    image = nib.Nifti1Image(through(affine, indices(SHAPE)) @ [1.0, 2, 3], affine)
    image.set_qform(affine if has_qform else None, update_affine=False)
    image.to_filename("in.nii.gz")
    inside = affine @ nib.affines.from_matvec(np.eye(3) / 2, [2.2, 2.1, 1.3])
    save("grid.nii", noise(SHAPE), inside)
    clreg.apply("in.nii.gz", "grid.nii", output="out.nii")
    out = nib.load("out.nii")
    assert_allclose(out.get_fdata(), through(inside, indices(SHAPE)) @ [1, 2, 3], atol=1e-3)
    assert_allclose(out.affine, inside, atol=1e-5)
    if shear > 0.1:
        assert out.header["qform_code"] == 0
    else:
        assert_allclose(out.get_qform(), inside, atol=1e-4 + shear)
        assert_allclose(affine_of(sitk.ReadImage("out.nii")), inside, atol=1e-4 + shear)


def test_an_sform_wins_over_another_qform_and_keeps_its_code():
    image = nib.Nifti1Image(noise(SHAPE), None)
    image.set_qform(np.eye(4), 1)
    image.set_sform(nib.affines.from_matvec(np.eye(3), [10, 0, 0]), 4)
    image.to_filename("in.nii")
    with pytest.warns(UserWarning, match="sform and qform differ"):
        out = copied("in.nii")
    assert (out.affine[0, 3], out.header["sform_code"]) == (10, 4)


@pytest.mark.parametrize("affine", [grid(2), grid(3, True), np.diag([-1.0, 2, -3, 1]), np.diag([1.0, -1, 2, 1])])
def test_a_qform_alone_places_an_image(affine):
    image = nib.Nifti1Image(noise(SHAPE), None)
    image.set_qform(affine, 1)
    image.to_filename("in.nii")
    assert_allclose(copied("in.nii").get_qform(), affine, atol=1e-4)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.img", "a.hdr.gz"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("version", [1, 2])
def test_every_form_of_nifti_reads_and_writes(name, order, version):
    kind = getattr(nib, f"Nifti{version}{'Image' if '.nii' in name else 'Pair'}")
    image = kind(noise(SHAPE), grid(1), kind.header_class(endianness=order), dtype=np.int16)
    image.to_filename(name)
    out = copied(name, name.replace("a", "b"))
    assert_allclose(out.get_fdata(), nib.load(name).get_fdata(), rtol=1e-6)
    assert_allclose(out.affine, grid(1), atol=1e-5)


def test_an_axis_too_long_for_nifti_1_makes_nifti_2():
    save("in.nii", noise((40000, 2, 2), dtype=np.uint8), np.eye(4), kind=nib.Nifti2Image)
    assert_array_equal(copied("in.nii").dataobj, nib.load("in.nii").dataobj)


@pytest.mark.parametrize(("unit", "scale"), [("micron", 1e-3), ("meter", 1e3)])
def test_lengths_become_millimetres_and_times_seconds(unit, scale):
    image = nib.Nifti1Image(noise((*SHAPE, 3)), np.diag([1 / scale] * 3 + [1]) @ grid(1))
    image.header.set_xyzt_units(unit, "msec")
    image.header["pixdim"][4], image.header["toffset"] = 1200, 500
    image.to_filename("in.nii")
    out = copied("in.nii")
    assert_allclose(out.affine, grid(1), atol=1e-4)
    assert out.header.get_xyzt_units() == ("mm", "sec")
    assert_allclose([out.header.get_zooms()[3], out.header["toffset"]], [1.2, 0.5])


@pytest.mark.parametrize(
    ("name", "line", "units"),
    [("a.nrrd", b"kinds:", b'space units: "um" "um" "um"\n'), ("a.mha", b"DimSize", b"DistanceUnits = um\n")],
)
def test_other_headers_give_their_units_too(name, line, units):
    image = sitk.GetImageFromArray(noise(SHAPE))
    image.SetSpacing([400] * 3)
    image.SetOrigin([-2000, 1000, 3000])
    sitk.WriteImage(image, name)
    Path(name).write_bytes(Path(name).read_bytes().replace(line, units + line))
    assert_allclose(FLIP @ copied(name).affine, nib.affines.from_matvec(0.4 * np.eye(3), [-2, 1, 3]), atol=1e-6)


@pytest.mark.parametrize("name", ["a.mgh", "a.mgz"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32, np.float32])
def test_mgh_agrees_with_nibabel(name, dtype):
    image = nib.MGHImage(noise((*SHAPE, 2), dtype=dtype), grid(4, dtype == np.int16))
    image.header["tr"] = 1500
    image.to_filename(name)
    for out, step in ((copied(name), 1.5), (copied("out.nii", "b" + name), 1500)):
        assert_array_equal(out.dataobj, image.dataobj)
        assert_allclose(out.affine, image.affine, atol=1e-4)
        assert out.header.get_zooms()[3] == step


def test_mgh_widens_or_refuses_what_it_cannot_hold():
    save("a.nii", np.full(SHAPE, 60000, np.uint16), np.eye(4))
    assert copied("a.nii", "a.mgz").get_fdata().max() == 60000
    save("a.nii", np.full(SHAPE, 2**31, np.uint32), np.eye(4))
    with pytest.raises(clreg.InputError, match="32 signed bits"):
        copied("a.nii", "b.mgz")
    assert not Path("b.mgz").exists()


def test_the_file_named_is_read_where_its_twin_lies_beside_it():
    for name, value in (("x.nii", 1), ("x.nii.gz", 2)):
        save(name, np.full(SHAPE, value, np.uint8), np.eye(4))
    assert [copied(name).get_fdata().max() for name in ("x.nii", "x.nii.gz")] == [1, 2]


def test_a_tensor_survives_the_identity_and_a_trip_through_nrrd(said):
    save("a.nii", np.tile(np.arange(1, 7, dtype=np.float32), (*SHAPE, 1, 1)), grid(1, True), 1005)
    out = copied("a.nii")
    assert_array_equal(out.dataobj, nib.load("a.nii").dataobj)
    assert out.header["intent_code"] == 1005
    clreg.apply("a.nii", "a.nii", output="a.nrrd")
    axes = (FLIP @ grid(1, True))[:3, :3] / [1.5, 2, 2.5]
    in_space = axes @ [[1, 2, 4], [2, 3, 5], [4, 5, 6]] @ axes.T
    assert b"3D-symmetric-matrix" in Path("a.nrrd").read_bytes()
    assert_allclose(
        np.frombuffer(Path("a.nrrd").read_bytes()[-24:], np.float32), in_space[np.triu_indices(3)], atol=1e-4
    )
    said("apply a.nrrd -r a.nii -o b.nii")
    assert_allclose(nib.load("b.nii").dataobj, nib.load("a.nii").dataobj, atol=1e-4)


@pytest.mark.parametrize("layout", ["nifti", "fsl"])
@pytest.mark.parametrize("left_handed", [False, True])
def test_a_fibre_turns_with_the_tissue(layout, left_handed):
    """In NIfTI's and FSL's axes, as a tensor and as a vector, against the transform's own derivative."""
    source, target, transform = grid(5, left_handed, (9, 9, 9)), grid(6, not left_handed), bent_transform()

    def axes_of(affine):
        axes = (FLIP @ affine)[:3, :3] / nib.affines.voxel_sizes(affine)
        return axes * [-1 if layout == "fsl" and np.linalg.det(axes) > 0 else 1, 1, 1]

    fibre = np.array([2.0, -1, 2]) / 3
    point = through(FLIP @ target, [5, 4, 3])
    derivative = (mapped(transform, point + np.eye(3) / 100) - mapped(transform, point - np.eye(3) / 100)).T * 50
    turned = np.linalg.solve(derivative, fibre)
    turned /= np.linalg.norm(turned)
    order = np.triu_indices(3) if layout == "fsl" else np.tril_indices(3)
    save("grid.nii", noise(SHAPE), target)
    for kind, intent in (("tensors", 1005), ("vectors", 1007)):

        def stored(direction, affine, kind=kind):
            along = axes_of(affine).T @ direction
            if kind == "tensors":
                return (np.eye(3) + 4 * np.outer(along, along))[order]
            return 3 * (along if layout == "fsl" else direction)

        shape = (*SHAPE, 1) if layout == "fsl" else (*SHAPE, 1, 1)
        save("in.nii", np.tile(stored(fibre, source), shape), source, layout == "nifti" and intent)
        asked = None if (kind, layout) == ("tensors", "nifti") else kind
        clreg.apply("in.nii", "grid.nii", transform, reorient=asked, output="out.nii")
        assert_allclose(nib.load("out.nii").get_fdata()[5, 4, 3].ravel(), stored(turned, target), atol=2e-3)


def test_a_field_points_the_way_that_its_file_says():
    vectors = np.tile(np.float32([1, 2, 3]), (*SHAPE, 1, 1))
    save("ras.nii", vectors, grid(1), 1006)
    save("lps.nii", vectors, grid(1), 1007)
    save("thin.nii", vectors[:, :, :1], np.eye(4), 1007)
    sitk.WriteImage(sitk.ReadImage("lps.nii"), "lps.nrrd")
    frame = b"measurement frame: (0,1,0) (-1,0,0) (0,0,1)\nkinds:"
    Path("frame.nrrd").write_bytes(Path("lps.nrrd").read_bytes().replace(b"kinds:", frame))
    spm = nib.Nifti1Image((through(grid(1), indices(SHAPE)) + [1, 2, 3])[:, :, :, None], grid(1))
    spm.header["descrip"] = "Deformation"
    spm.to_filename("y_spm.nii")
    assert_array_equal(copied("ras.nii").dataobj, vectors)
    expected = {"ras.nii": [-1, -2, 3], "out.nii": [-1, -2, 3], "y_spm.nii": [-1, -2, 3], "frame.nrrd": [-2, 1, 3]}
    for name, place in (expected | dict.fromkeys(["lps.nii", "thin.nii", "lps.nrrd"], [1, 2, 3])).items():
        assert_allclose(clreg.points([0, 0, 0], name), [place], atol=1e-4, err_msg=name)
    save("colour.nii", vectors, grid(1), 2003)
    with pytest.raises(clreg.InputError, match="not a displacement field"):
        clreg.points([0, 0, 0], "colour.nii")


def test_a_volume_of_one_slice_goes_with_2d_images_and_transforms():
    place = nib.affines.from_matvec(np.diag([-1, -1, 3]), [0, 0, 7])
    values = noise((12, 10))
    save("flat.nii", values, FLIP)
    save("thin.nii", values[..., None], place)
    for name in ("flat.nii", "thin.nii"):
        out = clreg.apply(name, "thin.nii", sitk.TranslationTransform(2, [1, 0]))
        assert_array_equal(sitk.GetArrayFromImage(out)[0].T[:-1], values[1:])
        assert_allclose(affine_of(out), place)
    assert clreg.register("flat.nii", "thin.nii", transform="translation").warped.GetDimension() == 2


def test_a_32_bit_bmp_is_red_green_blue_alpha(said):
    colours = noise((5, 7, 4), dtype=np.uint8)
    PIL.Image.fromarray(colours).save("a.bmp", dpi=(25.4, 25.4))
    said("apply a.bmp -r a.bmp -o command.png")
    clreg.apply("a.bmp", "a.bmp", output="python.png")
    for name in ("command.png", "python.png"):
        assert_array_equal(PIL.Image.open(name), colours)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.bmp", "a.png"])
def test_dots_per_inch_are_no_spacing(said, name):
    PIL.Image.fromarray(noise((20, 30), dtype=np.uint8)).save(name, dpi=(72, 72))
    assert said(f"apply {name} -r {name} -o a.mha") == ""
    assert sitk.ReadImage("a.mha").GetSpacing() == clreg.apply(name, name).GetSpacing() == (1, 1)
    assert said(f"apply {name} -r {name} -o a.mha --spacing 2,3") == ""
    assert sitk.ReadImage("a.mha").GetSpacing() == (2, 3)
    assert "above 0" in said(f"apply {name} -r {name} -o a.mha --spacing 0,5", 2)


def test_a_hyperstack_is_not_taken_for_a_volume():
    pages = [PIL.Image.fromarray(page) for page in noise((4, 6, 8), dtype=np.uint8)]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:], description="ImageJ=1.5\nchannels=2\nslices=2\n")
    with pytest.raises(clreg.InputError, match="has 2 channels"):
        clreg.histogram("a.tif")


def test_clipped_voxels_are_counted(said, pair):
    values = sitk.GetArrayFromImage(pair[0]).astype(np.uint16)
    values[3, 4, 5:12] = 60000
    sitk.WriteImage(sitk.GetImageFromArray(values), "a.nii")
    assert "7 voxels have values that int16 cannot hold" in said("apply a.nii -r a.nii -o b.nii --type int16")
    assert "7 voxels" in said("math a.nii add 6000 -o b.nii --type uint16")
    entries = 'Transform = "TranslationTransform"\nMetric = "AdvancedMeanSquares"\nResultImagePixelType = "int16"\n'
    Path("p.toml").write_text(entries + "FinalBSplineInterpolationOrder = 0")
    assert "7 voxels" in said("register a.nii a.nii -o out -p p.toml")
    assert said("apply a.nii -r a.nii -o b.nii --type int32") == ""


def test_an_empty_result_gives_both_extents():
    save("a.nii", noise(SHAPE), FLIP)
    save("far.nii", noise(SHAPE), FLIP @ nib.affines.from_matvec(np.eye(3), [500, 0, 0]))
    with pytest.warns(
        UserWarning, match="reference spans x 499.5 to 511.5, .* the image x -0.5 to 11.5, y -0.5 to 9.5"
    ):
        clreg.apply("a.nii", "far.nii", default=0.1)
    save("zeros.nii", np.zeros(SHAPE, np.uint8), FLIP)
    clreg.apply("zeros.nii", "a.nii")


def test_a_picture_keeps_its_place_in_space_and_a_series_of_them_is_written(said):
    save("a.nii", noise((12, 10)), grid(1))
    assert_allclose(copied("a.nii").affine, grid(1), atol=1e-5)
    save("flat.nii", noise((12, 10)), FLIP)
    save("series.nii", noise((12, 10, 1, 3)), FLIP)
    said("apply series.nii -r flat.nii -o series.mha")
    assert sitk.ReadImage("series.mha").GetSize() == (12, 10, 1, 3)
    assert sitk.GetArrayFromImage(clreg.jacobian(sitk.ScaleTransform(2, [2, 3]), "series.nii")) == pytest.approx(6)


def test_vectors_are_lengths_and_must_be_finite_only_in_a_transform():
    vectors = np.full((*SHAPE, 1, 3), 500, np.float32)
    image = nib.Nifti1Image(vectors, FLIP)
    image.header.set_xyzt_units("micron")
    image.to_filename("a.nii")
    assert_array_equal(copied("a.nii").dataobj, vectors)
    assert_allclose(clreg.points([0, 0, 0], "a.nii"), [[0.5] * 3])
    with pytest.warns(UserWarning, match="deformation lies elsewhere"):
        clreg.points([9, 9, 9], "a.nii")
    vectors[0, 0, 0] = np.nan
    image.to_filename("a.nii")
    assert np.isnan(copied("a.nii").get_fdata()[0, 0, 0]).all()
    with pytest.raises(clreg.InputError, match="not finite"):
        clreg.points([0, 0, 0], "a.nii")
