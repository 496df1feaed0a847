"""What other programs' pipelines need: a series' transforms, inverses, ANTs' composite, Nipype and 3D Slicer."""

import os
import pickle
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import nibabel as nib
import nitransforms
import numpy as np
import pytest
import samples
import SimpleITK as sitk
from conftest import DATA, assert_same, phantom
from numpy.testing import assert_allclose

import clreg

pytestmark = pytest.mark.usefixtures("here")
SIZE = [32, 30, 20]


def volume_of(series, n):
    return series[:, :, :, n]


def test_each_volume_goes_through_its_own_transform_and_then_the_others(front):
    sitk.WriteImage(sitk.JoinSeries([phantom(SIZE, shift) for shift in (0, 2, -1.5)]), "run.nii")
    result = clreg.series("run.nii", reference=0, output="hmc")
    mean = sitk.GetArrayFromImage(result.image).mean(0)
    assert_allclose(sitk.GetArrayFromImage(sitk.ReadImage("hmc/mean.nii.gz")), mean, atol=1e-3)
    turn = sitk.Euler3DTransform((0, 0, 0), 0, 0, 0.3, (1, 0, 0))
    sitk.WriteTransform(turn, "turn.tfm")
    options = {"reference": "run.nii@0", "type": "float32", "default": 0}
    if front.is_python:
        lists = (result, result.transforms, pickle.loads(pickle.dumps(result)).transforms, "hmc/transforms")
        outputs = [clreg.apply("run.nii", transform=[turn, own], **options) for own in lists]
        outputs.append(clreg.apply("run.nii", transform=[turn, *result.transforms], **options))
        with pytest.raises(clreg.InputError, match="some of a series' transforms"):
            clreg.apply("run.nii", transform=result.transforms[1:], **options)
    else:
        front("apply", "run.nii", "--transform=turn.tfm", transform="hmc/transforms", output="out.nii", **options)
        outputs = [sitk.ReadImage("out.nii")]
    for n in range(3):
        both = sitk.CompositeTransform([result.transforms[n], turn])
        expected = sitk.Resample(volume_of(sitk.ReadImage("run.nii", sitk.sitkFloat32), n), both)
        for output in outputs:
            assert_same(volume_of(output, n), expected, 0.02)
    options["output"] = "bad.nii"
    front.refuses("must be a series of 3 volumes", "apply", "run.nii@1", transform="hmc/transforms", **options)
    front.refuses("has no volume 3", "apply", "run.nii@3", **options)
    front.refuses("is also an input", "apply", "run.nii@1", reference="run.nii@1", output="run.nii")
    Path("hmc/transforms/0001.h5").unlink()
    front.refuses("0001.h5", "apply", "run.nii", transform="hmc/transforms", **options)


def test_a_film_is_not_written_over_one_of_its_frames(front):
    Path("film").mkdir()
    for n in range(2):
        sitk.WriteImage(sitk.GetImageFromArray(samples.noise((9, 11), n, np.uint8)), f"film/{n}.tif")
    assert front.read("film@1").GetSize() == (11, 9)
    front.refuses("is also an input", "apply", "film", reference="film", output="film/1.tif")


def test_the_inverse_leads_back(front):
    fixed = phantom(SIZE)
    sitk.WriteImage(fixed, "fixed.nii")
    sitk.WriteTransform(samples.bent_transform(), "t.h5")
    ramp = sitk.PhysicalPointSource(
        sitk.sitkVectorFloat32, SIZE, fixed.GetOrigin(), fixed.GetSpacing(), fixed.GetDirection()
    )
    sitk.WriteImage(ramp, "places.mha")
    front(
        "apply",
        "places.mha",
        reference="fixed.nii",
        transform="t.h5",
        inverse=True,
        default="nan" if not front.is_python else np.nan,
        output="back.mha",
    )
    inner = np.s_[6:-6, 8:-8, 8:-8]
    found, places = (sitk.GetArrayFromImage(one)[inner].reshape(-1, 3) for one in (sitk.ReadImage("back.mha"), ramp))
    seen = np.isfinite(found[:, 0])
    forward = [samples.bent_transform().TransformPoint(point) for point in found[seen].tolist()]
    assert seen.mean() > 0.5 and np.quantile(np.linalg.norm(forward - places[seen], axis=1), 0.9) < 0.01


def test_a_result_has_its_matrix_its_parts_and_its_inverse():
    fixed = phantom(SIZE)
    centre = fixed.TransformContinuousIndexToPhysicalPoint([15.5, 14.5, 9.5])
    truth = sitk.Euler3DTransform(centre, *np.radians([2, -3, 6]), (1.5, -1, 0.5))
    truth.SetComputeZYX(True)
    moving = sitk.Resample(fixed, truth.GetInverse(), sitk.sitkBSpline, useNearestNeighborExtrapolator=True)
    rigid, bent = clreg.register(fixed, moving, transform="rigid"), clreg.register(fixed, moving, metric="lncc")
    linear = rigid.report["linear"]
    assert_allclose(
        [*linear["translation"], *linear["angles"], *linear["scales"]], [1.5, -1, 0.5, 2, -3, 6, 1, 1, 1], atol=0.2
    )
    assert_same(clreg.apply(moving, fixed, rigid.matrix), rigid.warped, 1)
    assert rigid.report["round_trip"] == 0 and 0 < bent.report["round_trip"] < 1
    for result in (rigid, bent):
        assert_allclose(result.inverse.TransformPoint(result.transform.TransformPoint(centre)), centre, atol=0.02)
    with pytest.raises(clreg.InputError, match="last row"):
        clreg.apply(moving, fixed, rigid.matrix.T)


def test_nitransforms_applies_the_composite_for_ants(front):
    sitk.WriteImage(phantom(SIZE), "fixed.nii")
    sitk.WriteTransform(samples.bent_transform(), "t.h5")
    front.refuses("needs --fixed", *convert_line(front), to="ants", output="ants.h5")
    front(*convert_line(front), to="ants", fixed="fixed.nii", output="ants.h5")
    ras = samples.through(nib.load("fixed.nii").affine, samples.indices(SIZE)[2:-2:3, 2:-2:3, 2:-2:3].reshape(-1, 3))
    theirs = nitransforms.manip.load("ants.h5", fmt="h5").map(ras) * [-1, -1, 1]
    assert_allclose(theirs, clreg.points(ras * [-1, -1, 1], "t.h5"), atol=0.01)


def convert_line(front):
    return "convert", "t.h5" if front.is_python else "--transform=t.h5"


@pytest.mark.skipif(not (DATA / "suite/fmri-1").is_dir(), reason="CLREG_TEST_DATA has no suite/fmri-1")
def test_a_nipype_workflow_takes_a_run_to_a_template_in_one_resampling(monkeypatch):
    monkeypatch.setenv("NO_ET", "1")  # Nipype would look up its latest version.
    from nipype import Merge, Node, Workflow

    from clreg.nipype import Apply, CorrectBias, Register, Series

    bold = os.path.abspath(shutil.copy(next((DATA / "suite/fmri-1").glob("*.nii.gz")), "sub-01_task-rest_bold.nii.gz"))
    first = clreg.apply(f"{bold}@0", bold, type="float32")
    centre = first.TransformContinuousIndexToPhysicalPoint(np.divide(first.GetSize(), 2).tolist())
    template = sitk.Resample(first, sitk.Euler3DTransform(centre, 0.05, 0, 0.15, (4, -3, 2)), sitk.sitkBSpline)
    sitk.WriteImage(template, "template.nii")
    target = os.path.abspath("template.nii")

    series, bias = Node(Series(series=bold), "series"), Node(CorrectBias(), "bias")
    register = Node(Register(fixed=target, from_space="boldref", to_space="T"), "register")
    merge, apply = Node(Merge(2), "merge"), Node(Apply(image=bold, reference=target, space="T"), "apply")
    workflow = Workflow("bold", os.getcwd())
    workflow.connect(series, "mean", bias, "image")
    workflow.connect(bias, "output", register, "moving")
    workflow.connect([(register, merge, [("transform", "in1")]), (series, merge, [("transforms", "in2")])])
    workflow.connect(merge, "out", apply, "transforms")
    workflow.run()

    assert Path("bold/register/sub-01_task-rest_from-boldref_to-T_mode-image_xfm.h5").is_file()
    volumes = sitk.GetArrayFromImage(sitk.ReadImage("bold/apply/sub-01_task-rest_space-T_bold.nii.gz"))
    transforms = [next(Path("bold/register").glob("*.h5")), f"bold/series/series/transforms/{len(volumes) - 1:04}.h5"]
    once = sitk.CompositeTransform([sitk.ReadTransform(str(name)) for name in transforms[::-1]])
    stock = sitk.Resample(volume_of(sitk.ReadImage(bold, sitk.sitkFloat32), len(volumes) - 1), template, once)
    assert np.quantile(np.abs(volumes[-1] - sitk.GetArrayFromImage(stock)), 0.99) <= 0.51
    uncorrected = sitk.GetArrayFromImage(clreg.apply(bold, target, transforms[0]))
    # The slab's moves take a part of the head out of view.
    seen = sitk.GetArrayFromImage(clreg.apply(clreg.series(bold).mask, target, transforms[0])) > 0
    seen &= sitk.GetArrayFromImage(template) != 0
    wanted = sitk.GetArrayFromImage(template)[seen]
    before, after = (np.corrcoef(wanted, run[:, seen])[0, 1:] for run in (uncorrected, volumes))
    assert (after > before).all() and after.min() > 0.9 > before.min()


def test_the_slicer_module_runs_with_every_argument_that_it_describes(pair):
    module = (
        Path(shutil.which(os.environ.get("CLREG_TEST_COMMAND", "clreg"))).parent
        / "../lib/CLRegistration/slicer/CLRegister"
    )
    described = ElementTree.fromstring(subprocess.run([module, "--xml"], capture_output=True, check=True).stdout)
    parameters = {node.findtext("name"): node for node in described.iterfind("parameters/*[name]")}
    assert {"fixed_mask", "moving_guide_points", "metric", "backend", "verdict"} <= set(parameters)
    sitk.WriteImage(pair[0] > -1000, "mask.nrrd")
    for side, shift in (("fixed", 0), ("moving", 2)):
        rows = "".join(f"{n},{shift - 4 + n},{n * n - 2},{n % 2},0,0,0,1,1,1,0,P{n},,\n" for n in range(4))
        Path(f"{side}.fcsv").write_text(
            f"# Markups fiducial file version = 5.6\n# CoordinateSystem = LPS\n{rows}", "utf-8"
        )
    given = {name: node.findtext("default", "") for name, node in parameters.items() if node.tag.startswith("string")}
    given |= {"fixed": "fixed.mha", "moving": "moving.mha", "fixed_mask": "mask.nrrd", "transform": "rigid"}
    given |= {
        "fixed_points": "fixed.fcsv",
        "moving_points": "moving.fcsv",
        "returnparameterfile": given.pop("verdict") or "back.params",
    }
    given |= {"output_transform": "t.h5", "output_volume": "warped.nrrd"}
    line = [module, *(word for name, value in given.items() for word in (f"--{name}", value))]
    said = ElementTree.fromstring(
        f"<all>{subprocess.run(line, capture_output=True, text=True, check=True).stdout}</all>"
    )
    shares = [float(node.text) for node in said.iterfind("filter-progress")]
    assert (said[0].tag, said[-1].tag, shares[-1]) == ("filter-start", "filter-end", 1) and shares == sorted(shares)
    assert Path("back.params").read_text("utf-8") == "verdict = good\n"
    assert_allclose(sitk.ReadTransform("t.h5").TransformPoint([0, 0, 0]), [2, 0, 0], atol=0.1)
    assert_same(sitk.ReadImage("warped.nrrd"), clreg.apply("moving.mha", "fixed.mha", "t.h5"), 1)
