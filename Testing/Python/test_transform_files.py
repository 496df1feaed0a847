"""Other programs' transforms, against their own libraries, on oblique grids of either hand."""

import json
import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import nitransforms
import numpy as np
import pytest
import SimpleITK as sitk
from fsl.data.image import Image
from fsl.transform import flirt, fnirt, nonlinear
from numpy.testing import assert_allclose
from samples import FLIP, bent_transform, grid, indices, linear_transform, mapped, noise, save, through

import clreg

pytestmark = pytest.mark.usefixtures("here")
SHAPE = (12, 10, 8)
IMAGES = {"fixed": "fixed.nii", "moving": "moving.nii"}


@pytest.fixture(params=[(False, False), (False, True), (True, False), (True, True)], ids=str)
def voxels(request, here):
    """Writes the two images, and gives the fixed one's voxels in RAS."""
    save("moving.nii", noise((9, 11, 13)), grid(2, request.param[1], (2, 1.7, 1.2)))
    return through(save("fixed.nii", noise(SHAPE), grid(1, request.param[0])).affine, indices(SHAPE)).reshape(-1, 3)


def assert_maps(name, points, expected, **images):
    """In RAS, to a thousandth of a millimetre."""
    assert_allclose(through(FLIP, clreg.points(through(FLIP, points), name, **images)), expected, atol=1e-3)


def bent(points):
    return through(FLIP, mapped(bent_transform(), through(FLIP, points)))


def test_flirt_matrices_agree_with_fslpy(voxels):
    transform, matrix = linear_transform()
    theirs = flirt.toFlirt(np.linalg.inv(matrix), Image("moving.nii"), Image("fixed.nii"), "world", "world")
    np.savetxt("theirs.mat", theirs, "%.10g", "  ", "  \n")
    assert_maps("[theirs.mat,flirt]", voxels, through(matrix, voxels), **IMAGES)
    clreg.convert(transform, "ours.txt", to="flirt", **IMAGES)
    assert_allclose(flirt.readFlirt("ours.txt"), theirs, atol=1e-4)
    for image, reference, ours, same in (
        ("moving.nii", "fixed.nii", "[theirs.mat,flirt]", transform),
        ("fixed.nii", "moving.nii", "[ours.txt,flirt,1]", transform.GetInverse()),
    ):
        warped, expected = (sitk.GetArrayFromImage(clreg.apply(image, reference, one)) for one in (ours, same))
        assert_allclose(warped, expected, atol=0.05)


@pytest.mark.parametrize("kind", ["relative", "absolute"])
def test_fnirt_fields_agree_with_fslpy(voxels, kind):
    moving, fixed = Image("moving.nii"), Image("fixed.nii")
    places = through(moving.getAffine("world", "fsl"), bent(voxels))
    vectors = places - (kind == "relative") * through(fixed.getAffine("world", "fsl"), voxels)
    save("theirs.nii", vectors.reshape(*SHAPE, 3), fixed.voxToWorldMat, 2006)
    assert_maps(f"[theirs.nii,{kind}]", voxels, bent(voxels), moving="moving.nii")
    if kind == "relative":
        assert_maps("theirs.nii", voxels, bent(voxels), moving="moving.nii")
    clreg.convert(bent_transform(), "ours.nii.gz", to="fnirt", **IMAGES)
    ours = fnirt.readFnirt("ours.nii.gz", moving, fixed, "relative")
    assert_allclose(ours.transform(voxels, "world", "world"), bent(voxels), atol=1e-3)


def test_fnirt_coefficients_agree_with_fslpy_or_are_refused(voxels):
    knots = nib.Nifti1Image(noise((6, 5, 5, 3)) / 50, None)
    knots.set_sform(linear_transform()[1], 1)
    knots.header.set_zooms([4, 4, 3, 1])
    for key, value in {"intent_code": 2007, "intent_p1": 1.5, "intent_p2": 2, "intent_p3": 2.5}.items():
        knots.header[key] = value
    nib.Nifti1Image(knots.dataobj, None, knots.header).to_filename("knots.nii")
    if Image("fixed.nii").isNeurological():
        with pytest.raises(clreg.InputError, match="fnirtfileutils"):
            clreg.convert("knots.nii", **IMAGES)
        return
    field = nonlinear.coefficientFieldToDeformationField(
        fnirt.readFnirt("knots.nii", *map(Image, ["moving.nii", "fixed.nii"]))
    )
    assert_maps("knots.nii", voxels, field.transform(voxels, "world", "world"), **IMAGES)


def test_lta_agrees_with_nitransforms(voxels):
    transform, matrix = linear_transform()
    nitransforms.linear.Affine(matrix, reference="fixed.nii").to_filename("theirs.lta", "fs", "moving.nii")
    assert_maps("theirs.lta", voxels, through(matrix, voxels))
    clreg.convert(transform, "ours.lta", **IMAGES)
    assert_allclose(nitransforms.linear.load("ours.lta", "fs").matrix, matrix, atol=1e-4)
    ours = nitransforms.io.lta.FSLinearTransformArray.from_filename("ours.lta")["xforms"][0]
    affines = [nib.load(name).affine for name in ("moving.nii", "fixed.nii")]
    for side, affine in zip(("src", "dst"), affines, strict=True):
        assert_allclose(nitransforms.io.lta.VolumeGeometry(ours[side]).as_affine(), affine, atol=1e-4)
    lines = Path("ours.lta").read_text().replace("= 1 # LINEAR_RAS_TO_RAS", "= 0").splitlines()
    lines[6:10] = (" ".join(map(str, row)) for row in np.linalg.inv(matrix @ affines[1]) @ affines[0])
    Path("voxels.lta").write_text("\n".join(lines) + "\n")
    assert_maps("voxels.lta", voxels, through(matrix, voxels))


def test_niftyreg_grids_hold_positions(voxels):
    knots = nib.load("fixed.nii").affine @ nib.affines.from_matvec(5 * np.eye(3), [-5, -5, -5])
    for kind, matrix in ((2, np.eye(4)), (2, linear_transform()[1]), (0, linear_transform()[1]), (5, None)):
        image = nib.Nifti1Image(
            through(knots if matrix is None else matrix @ knots, indices((6, 5, 5)))[:, :, :, None], knots
        )
        image.header.set_intent("vector", name="NREG_TRANS")
        image.header["intent_p1"] = kind
        image.to_filename("grid.nii")
        if matrix is None:
            with pytest.raises(clreg.InputError, match="reg_transform -def"):
                clreg.convert("grid.nii")
        else:
            assert_maps("grid.nii", voxels, through(matrix, voxels))


@pytest.mark.skipif(not shutil.which("reg_transform"), reason="NiftyReg is not on the PATH")
def test_niftyreg_agrees_both_ways(voxels):
    def run(line):
        subprocess.run(line.split(), check=True, capture_output=True)

    def deformation(name):
        run(f"reg_transform -ref fixed.nii -def {name} field.nii")
        return nib.load("field.nii").get_fdata().reshape(-1, 3)

    transform, matrix = linear_transform()
    clreg.convert(transform, "ours.txt", to="niftyreg")
    clreg.convert(bent_transform(), "ours.nii", to="niftyreg", fixed="fixed.nii")
    assert_allclose(deformation("ours.txt"), through(matrix, voxels), atol=1e-3)
    assert_allclose(deformation("ours.nii"), bent(voxels), atol=1e-3)
    run("reg_f3d -ref fixed.nii -flo moving.nii -aff ours.txt -cpp grid.nii -sx -3 -ln 1 -maxit 0 -omp 1")
    knots = nib.load("grid.nii", mmap=False)
    nib.Nifti1Image(knots.get_fdata() + noise(knots.shape) / 50, None, knots.header).to_filename("grid.nii")
    run("reg_transform -ref fixed.nii -disp grid.nii shifts.nii")
    run("reg_transform -invAff ours.txt inverse.txt")
    expected = deformation("grid.nii")
    assert np.abs(expected - through(matrix, voxels)).max() > 0.1
    for name in ("grid.nii", "field.nii", "shifts.nii"):
        assert_maps(name, voxels, expected)
    assert_maps("[inverse.txt,niftyreg]", through(matrix, voxels), voxels)


def transformix(name, points, kind="point"):
    Path("points.txt").write_text(f"{kind}\n{len(points)}\n" + "".join(f"{' '.join(map(str, p))}\n" for p in points))
    subprocess.run(["transformix", "-tp", name, "-def", "points.txt", "-out", "."], check=True, capture_output=True)
    lines = Path("outputpoints.txt").read_text().splitlines()
    return np.array([line.split("OutputPoint = [")[1].split("]")[0].split() for line in lines], float)


def as_elastix_kind(name, kind, dimension):
    """Rewrites an affine transform as one of another kind."""
    count = {"AffineDTITransform": 5 * dimension - 3, "AffineLogTransform": dimension * (dimension + 1)}[kind]
    values = np.random.default_rng(1).uniform(0.1, 0.6, count)
    lines = [line for line in Path(name).read_text().splitlines() if "Parameters " not in line]
    lines += [f"(NumberOfParameters {count})", f"(TransformParameters {' '.join(map(str, values))})"]
    Path(name).write_text("\n".join(lines).replace("AffineTransform", kind) + "\n")


@pytest.mark.skipif(not shutil.which("transformix"), reason="elastix is not on the PATH")
def test_transformix_agrees_on_fields_and_fractional_indices(voxels):
    clreg.field(bent_transform(), "fixed.nii", output="field.nii")
    clreg.convert(["field.nii", linear_transform()[0]], "ours.txt", to="elastix", fixed="fixed.nii")
    expected = transformix("ours.txt", [[1.4, 2.6, 3.5], [7, 0.49, 5.51]], "index")
    assert_allclose(clreg.points("points.txt", "ours.txt"), expected, atol=1e-3)


@pytest.mark.parametrize("kind", ["AffineDTITransform", "AffineLogTransform"])
@pytest.mark.parametrize("dimension", [2, 3])
def test_elastix_5_3_agrees_on_its_other_affine_transforms(kind, dimension):
    itk = elastix_5_3()
    clreg.convert(sitk.AffineTransform(dimension), "t.txt", to="elastix", fixed=np.zeros([5] * dimension))
    as_elastix_kind("t.txt", kind, dimension)
    assert_allclose(*fields_of(itk, "t.txt", np.zeros([5] * dimension, np.float32)), atol=1e-4)


def elastix_5_3():
    itk = pytest.importorskip("itk")
    if not Path(itk.__file__).with_name("ElastixPython.py").exists():
        pytest.skip("itk-elastix is not installed")
    return itk


def fields_of(itk, name, image):
    parameters = itk.ParameterObject.New()
    parameters.ReadParameterFile(name)
    theirs = itk.transformix_deformation_field(itk.image_from_array(image), parameters)
    return clreg.field(name, image), itk.array_from_image(theirs)


def test_elastix_5_3_agrees_on_toml_files_and_geometry_top():
    itk = elastix_5_3()
    fixed, moving = noise((20, 22, 24)), itk.image_from_array(noise((30, 22, 28)))
    parameters = itk.ParameterObject.New()
    for kind, iterations in (("affine", "0"), ("bspline", "3")):
        entries = parameters.GetDefaultParameterMap(kind, 1, 10.0)
        entries["MaximumNumberOfIterations"], entries["OutputTransformParameterFileFormat"] = [iterations], ["TOML"]
        entries["AutomaticTransformInitialization"] = ["true"]
        entries["AutomaticTransformInitializationMethod"], entries["ResultImagePixelType"] = (
            ["GeometryTop"],
            ["float32"],
        )
        parameters.AddParameterMap(entries)
    itk.ParameterObject.WriteParameterFile(parameters.GetParameterMap(0), "affine.toml")
    itk.elastix_registration_method(
        itk.image_from_array(fixed), moving, parameter_object=parameters, output_directory="."
    )
    assert_allclose(*fields_of(itk, "TransformParameters.1.toml", fixed), atol=1e-4)
    assert_allclose(clreg.points([0, 0, 0], "TransformParameters.0.toml"), [[2, 0, 10]])
    clreg.convert(bent_transform(), "ours.toml", fixed=fixed)
    assert_allclose(*fields_of(itk, "ours.toml", fixed), atol=1e-4)
    with pytest.warns(UserWarning):
        assert clreg.register(fixed, moving, parameters="affine.toml").report["start"] == "tops"


def test_toml_files_read_back_and_tops_line_up(pair):
    clreg.convert(bent_transform(), "a b/t.toml", fixed=pair[0])
    assert_maps("a b/t.toml", [[1, 2, 3]], bent(np.array([[1, 2, 3]])))
    start = 'AutomaticTransformInitialization = true\nAutomaticTransformInitializationMethod = "GeometryTop"'
    Path("p.toml").write_text(f'Transform = "TranslationTransform"\nMetric = ["AdvancedMeanSquares"]\n{start}')
    top = pair[0][:, :, 10:]
    top.SetOrigin([50, 60, 70])
    result = clreg.register(top, pair[0], parameters="p.toml")
    assert result.report["start"] == "tops"
    assert_allclose(result.transform.TransformPoint([50, 60, 70]), pair[0][:, :, 10:].GetOrigin(), atol=0.1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-t a.mat -o b.h5", "[a.mat,flirt] or [a.mat,niftyreg]"),
        ("-t [a.mat,flirt] -o b.h5", "give --fixed and --moving"),
        ("-t [a.mat,flirt] -o b.h5 --fixed a.nii", "give --moving"),
        ("-t [a.mat,flirt] -t [b.mat,flirt] -o b.h5 --fixed a.nii --moving a.nii", "convert one of them first"),
        ("-t bent.h5 -o c.mat --to flirt --fixed a.nii --moving a.nii", "use fnirt"),
        ("-t bent.h5 -o c.nii --to fnirt --fixed a.nii", "needs --moving"),
        ("-t bent.h5 -o c.mat", "suffix must be"),
        ("-t bent.h5 -o c.nii", "needs --fixed"),
        ("-t bent.h5 -o bent.h5", "is also an input"),
    ],
)
def test_what_a_format_lacks_is_asked_for_by_name(said, line, words):
    save("a.nii", noise(SHAPE), np.eye(4))
    sitk.WriteTransform(bent_transform(), "bent.h5")
    for name in ("a.mat", "b.mat"):
        np.savetxt(name, np.eye(4))
    assert words in said(f"convert {line}", 2)
    assert len(list(Path().iterdir())) == 4


@pytest.mark.parametrize(
    ("transform", "files"),
    [
        ("rigid", {"flirt": "[flirt.mat,flirt]", "lta": "transform.lta", "niftyreg": "[niftyreg.txt,niftyreg]"}),
        ("bspline", {"fnirt": "fnirt.nii.gz", "niftyreg": "niftyreg.nii.gz"}),
    ],
)
def test_one_run_exports_several_formats_and_the_inverse(said, pair, transform, files):
    said(
        f"register fixed.mha moving.mha -o . --transform {transform} "
        f"--export inverse --export {' --export '.join(files)}"
    )
    points = [pair[0].TransformIndexToPhysicalPoint(index) for index in [(9, 9, 9), (20, 15, 7)]]
    expected = mapped(sitk.ReadTransform("transform.h5"), points)
    for name in files.values():
        assert_allclose(clreg.points(points, name, fixed=pair[0], moving=pair[1]), expected, atol=1e-3)
    inverse = sitk.DisplacementFieldTransform(sitk.ReadImage("inverse.nii.gz", sitk.sitkVectorFloat64))
    assert_allclose(mapped(inverse, expected), points, atol=0.01)
    assert len(json.loads(Path("report.json").read_text())["exported"]) == len(files) + 1
    assert "use fnirt" in said("register fixed.mha moving.mha -o . --export flirt", 2)
    said("register fixed.mha moving.mha -o . --transform translation")
    assert not Path("inverse.nii.gz").exists()
