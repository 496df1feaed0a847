"""Each field of a header that changes what a value, an axis or a place means is honoured, or the file is refused."""

import locale
from pathlib import Path

import nibabel as nib
import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk
import tifffile
from conftest import phantom
from numpy.testing import assert_allclose, assert_array_equal
from samples import grid, indices, mapped, noise, through

import clreg

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.uint32, np.int32, np.float32, np.float64])
@pytest.mark.parametrize("layout", [{}, {"tile": (16, 32)}, {"compression": "zlib", "byteorder": ">"}, {"bigtiff": 1}])
def test_a_tiff_has_its_values(front, dtype, layout):
    values = noise((2, 40, 50), dtype=dtype)
    values[0, 0, :2] = np.iinfo(dtype).max if np.dtype(dtype).kind != "f" else 614454277, 7
    tifffile.imwrite("a.tif", values, photometric="minisblack", **layout)
    assert_array_equal(sitk.GetArrayFromImage(front.read("a.tif", interpolation="nearest")), values)
    front("apply", "a.tif", reference="a.tif", interpolation="nearest", output="b.tif")
    assert_array_equal(tifffile.imread("b.tif"), values)


@pytest.mark.parametrize("truncate", [False, True])
def test_an_imagej_stack_has_all_its_slices_and_its_scale(front, truncate):
    values = noise((5, 6, 7), dtype=np.uint16)
    scale = {"resolution": (2, 4), "metadata": {"axes": "ZYX", "unit": "um", "spacing": 3}}
    tifffile.imwrite("a.tif", values, imagej=True, truncate=truncate, **scale)
    image = front.read("a.tif")
    assert_array_equal(sitk.GetArrayFromImage(image), values)
    assert_allclose(image.GetSpacing(), [0.0005, 0.00025, 0.003])


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_as_its_viewers_turn_it(name, orientation):
    from PIL import ImageOps

    tags = PIL.Image.Exif()
    tags[274] = orientation
    PIL.Image.fromarray(noise((16, 24), dtype=np.uint8)).save(name, exif=tags)
    with open(name, "rb") as file:
        expected = np.array(ImageOps.exif_transpose(PIL.Image.open(file)))
    assert_allclose(sitk.GetArrayFromImage(clreg.apply(name, name)), expected, atol=1)


@pytest.mark.parametrize("name", ["a.mha", "a.mhd", "a.nrrd", "a.nhdr", "a.vtk"])
@pytest.mark.parametrize("components", [1, 3])
@pytest.mark.parametrize("size", [[9, 8], [9, 8, 7]])
def test_stock_itk_and_we_read_each_other(request, name, components, size):
    usual = locale.setlocale(locale.LC_ALL)
    request.addfinalizer(lambda: locale.setlocale(locale.LC_ALL, usual))  # SimpleITK's VTK reader leaves it at C.
    image = sitk.Cast(phantom(size), sitk.sitkFloat32)
    image = image if components == 1 else sitk.Compose([image * k for k in (1, 2, 3)])
    if name == "a.vtk":
        image.SetDirection(np.eye(len(size)).ravel().tolist())
    sitk.WriteImage(image, name, useCompression=True)
    for out in (clreg.apply(name, name, output="b" + name), sitk.ReadImage("b" + name)):
        assert_allclose(sitk.GetArrayFromImage(out), sitk.GetArrayFromImage(image), atol=1e-3)
        assert_allclose(out.TransformIndexToPhysicalPoint(size), image.TransformIndexToPhysicalPoint(size), atol=1e-5)


def transforms_of_itk():
    flat = [sitk.Euler2DTransform(), sitk.Similarity2DTransform(), sitk.ScaleTransform(2), sitk.AffineTransform(2)]
    turned = sitk.Euler3DTransform()
    turned.SetComputeZYX(True)
    kinds = "Euler3D Similarity3D Versor VersorRigid3D ScaleVersor3D ScaleSkewVersor3D ComposeScaleSkewVersor3D"
    return [*flat, turned, sitk.ScaleTransform(3), *(getattr(sitk, f"{kind}Transform")() for kind in kinds.split())]


@pytest.mark.parametrize("suffix", ["tfm", "mat", "h5"])
@pytest.mark.parametrize("transform", transforms_of_itk(), ids=lambda one: one.GetName())
def test_each_linear_transform_of_itk_maps_as_there(transform, suffix):
    dimension, values = transform.GetDimension(), np.array(transform.GetParameters())
    transform.SetCenter([4, -7, 2][:dimension])
    transform.SetParameters((values + np.random.default_rng(1).uniform(-0.2, 0.2, values.size)).tolist())
    sitk.WriteTransform(transform, f"a.{suffix}")
    point = [30.0, -20, 50][:dimension]
    assert_allclose(clreg.points(point, f"a.{suffix}"), [transform.TransformPoint(point)], atol=1e-9)


@pytest.mark.parametrize("kind", ["MatrixOffsetTransformBase_double", "AffineTransform_float", "Unknown_double"])
def test_a_transform_is_read_by_its_name(front, kind):
    transform = sitk.AffineTransform([1, 0.5, 0, 0, 1, 0, 0, 0, 2], [1, 2, 3], [4, 5, 6])
    sitk.WriteTransform(transform, "a.txt")
    Path("a.txt").write_text(Path("a.txt").read_text().replace("AffineTransform_double", kind))
    Path("p.txt").write_text("7 8 9")
    if kind.startswith("Unknown"):
        front.refuses("Unknown", "points", "p.txt", transform="a.txt", output="q.txt")
    else:
        front("points", "p.txt", transform="a.txt", output="q.txt")
        assert_allclose([np.loadtxt("q.txt")], mapped(transform, [7.0, 8, 9]))


def test_spms_field_holds_positions(front):
    field = nib.Nifti1Image((through(grid(1), indices((12, 10, 8))) + [1, 2, 3])[:, :, :, None], grid(1))
    field.header["descrip"] = "Deformation (templ. to. ind.)"
    field.to_filename("y_a.nii")
    Path("p.txt").write_text("0 0 0")
    front("points", "p.txt", transform="y_a.nii", output="q.txt")
    assert_allclose(np.loadtxt("q.txt"), [-1, -2, 3], atol=1e-4)


def test_slicers_modeling_field_is_refused(front):
    field = sitk.GetImageFromArray(np.ones((4, 4, 4, 3)))
    field["displacement field type"] = "modeling"
    sitk.WriteImage(field, "a.nrrd")
    Path("p.txt").write_text("1 1 1")
    front.refuses("modeling", "points", "p.txt", transform="a.nrrd", output="q.txt")


def test_a_list_of_volumes_in_nrrd_is_a_series(front):
    values = np.stack([sitk.GetArrayFromImage(phantom([28, 26, 18], n / 2)) for n in range(3)])
    header = "NRRD0004\ntype: short\ndimension: 4\nspace: left-posterior-superior\nsizes: 28 26 18 3\nendian: little\n"
    header += "space directions: (1,0,0) (0,1,0) (0,0,1.5) none\nkinds: domain domain domain list\nencoding: raw\n\n"
    Path("a.nrrd").write_bytes(header.encode() + values.tobytes())
    front("series", "a.nrrd", reference=0, output="out")
    assert_allclose(nib.load("out/corrected.nii.gz").get_fdata()[..., 0], values[0].T, atol=1)
    assert nib.load("out/corrected.nii.gz").shape == (28, 26, 18, 3)
