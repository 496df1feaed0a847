"""The kinds of image that Python's users have, and results that travel."""

import pickle
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from conftest import assert_same
from numpy.testing import assert_allclose, assert_array_equal
from samples import bent_transform, grid, noise

import clreg

pytestmark = pytest.mark.usefixtures("here")


def test_every_command_is_a_function():
    assert {name.replace("-", "_") for name in [*clreg._core.commands(), "run"]} <= set(clreg.__all__)


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.MGHImage])
def test_a_nibabel_image_gives_what_its_file_gives(kind):
    image, reference = kind(noise((12, 10, 8, 2)), grid(1, True)), nib.Nifti1Image(noise((7, 8, 9)), grid(2))
    nib.save(image, name := "a.mgz" if kind is nib.MGHImage else "a.nii")
    clreg.apply(name, reference, bent_transform(), output="b.nii")
    warped, expected = clreg.apply(image, reference, bent_transform()), nib.load("b.nii")
    assert_allclose(warped.get_fdata(), expected.get_fdata(), atol=0.01)
    assert_allclose(warped.affine, grid(2), atol=1e-5)
    assert warped.header.get_zooms() == expected.header.get_zooms()


def test_a_tensor_comes_back_as_a_tensor(pair):
    torch = pytest.importorskip("torch")
    arrays = [sitk.GetArrayFromImage(image).astype(np.float32) for image in pair]
    result = clreg.register(*(torch.tensor(array, requires_grad=True) for array in arrays), transform="rigid")
    assert torch.equal(result.warped, torch.from_numpy(clreg.register(*arrays, transform="rigid").warped))
    assert isinstance(clreg.points(torch.ones(2, 3), result), torch.Tensor)
    assert clreg.smooth(torch.ones(9, 9, dtype=torch.bfloat16), 1).dtype == torch.float32
    with pytest.raises(clreg.InputError, match=r"\.cpu\(\)"):
        clreg.histogram(torch.ones(9, 9, device="meta"))


def test_arrays_take_a_spacing(pair):
    fixed, moving = (sitk.GetArrayFromImage(image) for image in pair)
    result = clreg.register(
        fixed, moving[:, :, ::2], spacing=[1.25, 1, 1.5], moving_spacing=[2.5, 1, 1.5], transform="translation"
    )
    assert_allclose(result.transform.TransformPoint([0, 0, 0]), [2 * 0.96, -2 * 0.28, 0], atol=0.15)
    assert_array_equal(
        clreg.apply(moving[:, :, ::2], fixed, result, spacing=[2.5, 1, 1.5], reference_spacing=[1.25, 1, 1.5])[
            3:-3, 3:-3, 3:-5
        ],
        result.warped[3:-3, 3:-3, 3:-5],
    )
    for spacing in ([1, 2], 0, np.nan):
        with pytest.raises(clreg.InputError, match="spacing"):
            clreg.register(fixed, moving, spacing=spacing)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_an_array_of_colours_is_a_picture(pair, dtype):
    fixed, moving = ((sitk.GetArrayFromImage(image)[10, :, :, None] * [0.2, 0.25, 0.1]).astype(dtype) for image in pair)
    result = clreg.register(fixed, moving, transform="translation", fixed_mask=np.ones((30, 32)))
    assert_allclose(result.transform.TransformPoint([0, 0]), [2 * 0.96 / 1.25, -2 * 0.28], atol=0.15)
    assert clreg.apply(moving, fixed, result).shape == (30, 32, 3)
    assert clreg.field(sitk.AffineTransform(3), fixed, spacing=[1, 1, 1]).shape == (30, 32, 3, 3)


def test_results_pickle(pair):
    result = clreg.register(*pair, initial=clreg.field(sitk.TranslationTransform(3, [1, 0, 0]), pair[0]))
    restored = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert_same(restored.warped, result.warped)
    assert_array_equal(restored.picture(), result.picture())
    assert_array_equal(clreg.points([1, 2, 3], restored), clreg.points([1, 2, 3], result))
    assert restored.report == result.report
    with pytest.warns(UserWarning, match="no report.html"):
        restored.save("out")
    assert sorted(file.name for file in Path("out").iterdir()) == ["report.json", "transform.h5", "warped.nii.gz"]
    series = clreg.series(sitk.JoinSeries(pair))
    restored = pickle.loads(pickle.dumps(series))
    assert_same(restored.image, series.image)
    assert_array_equal(restored.motion, series.motion)
    assert restored.transforms[1].GetParameters() == series.transforms[1].GetParameters()
    assert restored._repr_png_().startswith(b"\x89PNG")
