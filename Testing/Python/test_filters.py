import io
import tracemalloc

import numpy as np
import pytest
import SimpleITK as sitk
from conftest import assert_same

import clreg


def test_each_filter_gives_what_its_command_does(pair, command, backend):
    image, other = pair
    turn = sitk.Euler3DTransform((1, 2, 3), 0.1, 0, 0.2, (1, 0, 0))
    sitk.WriteTransform(turn, "t.tfm")
    sitk.WriteImage(other > 50, "mask.mha")
    box = [0, 0.1, 0, 1, 0.8, 0.5]
    for line, ours in {
        "apply fixed.mha -r moving.mha -t t.tfm --interpolation cubic --default -5": clreg.apply(
            image, other, "t.tfm", interpolation="cubic", default=-5
        ),
        "field -t t.tfm -r fixed.mha": clreg.field(turn, image),
        "jacobian -t t.tfm -r fixed.mha": clreg.jacobian(turn, "fixed.mha"),
        "invert -t t.tfm -r fixed.mha": clreg.invert(turn, image),
        "equalize fixed.mha --mask mask.mha": clreg.equalize(image, mask=other > 50),
        "equalize fixed.mha --adaptive --tiles 2": clreg.equalize(image, adaptive=True, tiles=2),
        "correct-bias fixed.mha --mask mask.mha --levels 2": clreg.correct_bias(image, mask=other > 50, levels=2),
        "math fixed.mha divide 3 --type float32": clreg.math(image, "divide", 3, type="float32"),
        f"crop-resize fixed.mha --size 9 8 7 --box {' '.join(map(str, box))}": clreg.crop_resize(
            image, size=[9, 8, 7], boxes=[box]
        )[0],
        "gicov fixed.mha --radii 2 3": clreg.gicov(image, radii=(2, 3)),
    }.items():
        command(f"{line} -o out.mha")
        assert_same(ours, sitk.ReadImage("out.mha"))

    def table(line):
        return np.loadtxt(io.StringIO(command(line)), delimiter=",", skiprows=1)

    counts, edges = clreg.histogram(image, bins=7)
    np.testing.assert_allclose(table("histogram fixed.mha --bins 7"), np.transpose([edges[:-1], edges[1:], counts]))
    cells = clreg.detect(image, radii=(2, 3))
    assert len(cells) > 0
    np.testing.assert_allclose(table("detect fixed.mha --radii 2 3 -o -"), cells, atol=1e-6)


def test_filters_that_need_doubles_give_what_their_commands_do(pair, command, doubles, backend):
    image, other = pair
    sitk.WriteTransform(sitk.Euler3DTransform((1, 2, 3), 0.1, 0, 0.2, (1, 0, 0)), "t.tfm")
    command("match fixed.mha -r moving.mha --above-mean -o matched.mha")
    assert_same(clreg.match(image, other, above_mean=True), sitk.ReadImage("matched.mha"))
    command("field -t t.tfm -r fixed.mha --type float64 -o field.mha")
    assert_same(clreg.field("t.tfm", image, type="float64"), sitk.ReadImage("field.mha", sitk.sitkVectorFloat64))


def test_the_other_filters_agree_with_stock_itk(pair, backend):
    image = sitk.Cast(pair[0], sitk.sitkFloat32)
    assert_same(clreg.smooth(image, 2), sitk.SmoothingRecursiveGaussian(image, 2), 0.02)
    assert_same(clreg.smooth(image, 2, discrete=True), sitk.DiscreteGaussian(image, 4), 0.02)
    coarse, fine = clreg.pyramid(image, 2)
    assert coarse.GetSize() == (16, 15, 10) and fine.GetSize() == image.GetSize()
    assert_same(coarse, sitk.Resample(sitk.DiscreteGaussian(image, 1, 32, 0.1, False), coarse), 0.02)
    image.SetSpacing((1, 1, 1))
    assert_same(clreg.dilate(image, 1), sitk.GrayscaleDilate(image, (1, 1, 1), sitk.sitkCross))
    assert_same(clreg.erode(image, 1), sitk.GrayscaleErode(image, (1, 1, 1), sitk.sitkCross))


@pytest.mark.parametrize("seed", range(8))
def test_an_array_of_any_type_and_layout_passes_through_unchanged(seed):
    random = np.random.default_rng(seed)
    pixel_type = ["u1", "i1", ">u2", "i2", "u4", "i8", ">f4", "f8"][seed]
    array = random.integers(0, 100, random.integers(4, 12, 2 + seed % 2)).astype(pixel_type)
    view = array.T[::-1] if seed % 3 else array
    view.flags.writeable = False
    result = clreg.apply(view, view, interpolation="nearest")
    np.testing.assert_array_equal(result, view)
    assert result.dtype.name == view.dtype.name


def test_an_input_is_not_copied():
    array = np.ones((64, 64, 64), np.float32)
    for image in (array, sitk.GetImageFromArray(array)):
        tracemalloc.start()
        assert clreg.histogram(image, bins=1)[0] == array.size
        assert tracemalloc.get_traced_memory()[1] < array.nbytes / 10
        tracemalloc.stop()
