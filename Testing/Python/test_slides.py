"""Images that are resampled and registered in blocks. Small blocks and limits stand in for large images."""

import os
from pathlib import Path

import ngff_zarr
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from conftest import contents
from numpy.testing import assert_allclose, assert_array_equal
from samples import noise, stain

import clreg
from clreg import _blocks, _large, _pyramid_output, _pyramids

STEP = 5e-4


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(_pyramid_output, "_TILE", 128)
    monkeypatch.setattr(
        _pyramid_output, "block_of", lambda grid: (1, 256, 256) if grid.shape[0] == 1 else (32, 128, 128)
    )
    for module in (_blocks, _large):
        monkeypatch.setattr(module, "FITTING_VOXELS", 300 * 300)


def save_tiff(name, values, levels=3):
    with tifffile.TiffWriter(name, ome=True) as file:
        facts = {"PhysicalSizeX": 1000 * STEP, "PhysicalSizeY": 1000 * STEP}
        for level in range(levels):
            own = {"subfiletype": 1} if level else {"subifds": levels - 1, "metadata": facts}
            file.write(values, tile=(64, 64), compression="zlib", **own)
            values = _pyramids.shrunk(np.atleast_3d(values)[None], (1, 2, 2), False).squeeze()


def save_zarr(name, values, axes, version="0.5", **place):
    units = {axis: "micrometer" for axis in axes if axis in "zyx"}
    place = {"scale": dict.fromkeys(units, 1000 * STEP), **place}
    image = ngff_zarr.to_ngff_image(values, dims=list(axes), axes_units=units, **place)
    ngff_zarr.to_ngff_zarr(name, ngff_zarr.to_multiscales(image, scale_factors=[], chunks=64), version=version)


def in_memory(values):
    image = sitk.GetImageFromArray(values, isVector=values.ndim == 3)
    image.SetSpacing([STEP] * 2)
    return image


def bend(like, pixels=6, cells=3):
    spline = sitk.BSplineTransformInitializer(like, [cells] * 2)
    spline.SetParameters(np.random.default_rng(1).normal(0, pixels * STEP, spline.GetNumberOfParameters()).tolist())
    return sitk.CompositeTransform([sitk.Euler2DTransform([300 * STEP] * 2, 0.1, [7 * STEP, -4 * STEP]), spline])


@pytest.mark.parametrize("interpolation", ["auto", "cubic"])
@pytest.mark.parametrize("source, output", [("in.ome.tif", "out.ome.zarr"), ("in.ome.zarr", "out.ome.tif")])
def test_blocks_equal_the_result_in_memory(here, backend, source, output, interpolation):
    values = stain((530, 601))
    save_tiff(source, values) if "tif" in source else save_zarr(source, values.transpose(2, 0, 1), "cyx")
    whole, shares = in_memory(values), []
    options = {"transform": bend(whole), "interpolation": interpolation, "default": 9, "backend": backend}
    expected = sitk.GetArrayFromImage(clreg.apply(whole, whole, **options))
    returned = clreg.apply(source, source, output=output, progress=shares.append, **options)
    if "zarr" in output:
        levels = ngff_zarr.from_ngff_zarr(output, validate=True).images
        assert list(levels[0].dims) == ["c", "y", "x"] and levels[0].axes_units["x"] == "micrometer"
        assert [(level.scale["x"], level.translation["y"]) for level in levels[:2]] == [(0.5, 0), (1, 0.25)]
        levels = [np.moveaxis(np.asarray(level.data), 0, -1) for level in levels]
    else:
        with tifffile.TiffFile(output) as file:
            assert file.series[0].axes == "YXS" and 'PhysicalSizeX="0.5"' in file.ome_metadata
            levels = [level.asarray() for level in file.series[0].levels]
    differences = np.abs(levels[0].astype(int) - expected)
    assert differences.max() <= 1 and differences.mean() < 0.002  # Rounding alone.
    assert_array_equal(sitk.GetArrayFromImage(returned), levels[0])
    assert_allclose(returned.GetSpacing(), STEP)
    assert [level.shape[:2] for level in levels] == [(530, 601), (265, 301), (133, 151), (67, 76)]
    assert_allclose(levels[1][:, :300], levels[0][:, :600].reshape(265, 2, 300, 2, 3).mean((1, 3)), atol=0.5)
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 9
    assert sorted(os.listdir()) == [source, output]


@pytest.mark.parametrize("version", ["0.4", "0.5"])
@pytest.mark.parametrize("output", ["out.zarr", "out.ome.tif"])
def test_time_channels_and_place_are_kept(here, version, output):
    values = noise((2, 2, 5, 140, 20), dtype=np.uint16)
    place = {"scale": {"t": 3, "z": 2, "y": 0.5, "x": 0.25}, "translation": {"t": 0, "z": 4, "y": -1, "x": 7}}
    save_zarr("in.zarr", values, "tczyx", version, **place)
    image = clreg.apply("in.zarr", "in.zarr", sitk.TranslationTransform(3, [0, 0, 0.002]), output=output)
    assert_allclose([*image.GetOrigin()[:3], *image.GetSpacing()], [0.007, -0.001, 0.004, 2.5e-4, 5e-4, 0.002, 3])
    if "zarr" in output:
        written = ngff_zarr.from_ngff_zarr(output, validate=True).images[0]
        assert {key: {n: getattr(written, key)[n] for n in "tzyx"} for key in place} == place
    assert_array_equal(
        (np.asarray(written.data) if "zarr" in output else tifffile.imread(output))[:, :, :4], values[:, :, 1:]
    )


def test_labels_stay_labels_on_every_level_though_the_source_averaged_them(here):
    labels = (stain((400, 400))[..., 0] // 50 * 37).astype(np.uint16)
    save_tiff("in.ome.tif", labels)
    clreg.apply("in.ome.tif", "in.ome.tif", bend(in_memory(labels)), output="out.zarr")
    for level in ngff_zarr.from_ngff_zarr("out.zarr").images:
        assert set(np.unique(np.asarray(level.data))) <= {0, *np.unique(labels)}


def test_a_stopped_run_goes_on_and_reads_only_what_it_needs(here, monkeypatch):
    save_tiff("in.ome.tif", stain((900, 900)))
    line, reads, read = (
        ("in.ome.tif", "in.ome.tif", sitk.TranslationTransform(2, [0.01, 0])),
        [],
        _pyramids.Pyramid.read,
    )
    expected = clreg.apply(*line, output="whole.zarr")

    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    def counting(self, level, frame, box):
        pixels = read(self, level, frame, box)
        reads.extend([pixels.shape] if self.name == "in.ome.tif" and level == 0 and pixels.shape[1] > 256 else [])
        return pixels

    with pytest.raises(KeyboardInterrupt):
        clreg.apply(*line, output="out.zarr", progress=stop)
    assert not Path("out.zarr").exists()
    monkeypatch.setattr(_pyramids.Pyramid, "read", counting)
    assert sitk.Hash(clreg.apply(*line, output="out.zarr")) == sitk.Hash(expected)
    assert 0 < len(reads) <= 6 and np.max(reads) < 256 + 70

    with pytest.raises(KeyboardInterrupt):  # Another image under the old name starts afresh.
        clreg.apply(*line, output="out.zarr", progress=stop)
    save_tiff("in.ome.tif", stain((900, 900), 8))
    assert sitk.Hash(clreg.apply(*line, output="out.zarr")) == sitk.Hash(clreg.apply(*line)) != sitk.Hash(expected)


def test_a_run_survives_a_killed_worker(here):
    from distributed import Client, LocalCluster

    save_tiff("in.ome.tif", stain((1100, 1100)))
    line = ("in.ome.tif", "in.ome.tif", sitk.Euler2DTransform([0.2, 0.2], 0.2))
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill(_):
            while victims:
                os.kill(victims.pop(), 9)

        image = clreg.apply(*line, output="out.zarr", client=client, progress=kill, backend="cpu")
    assert not victims and sitk.Hash(image) == sitk.Hash(clreg.apply(*line, output="again.zarr"))


def test_bad_input_is_named_and_nothing_is_lost(here):
    save_tiff("in.ome.tif", stain((600, 600)))
    save_zarr("in.zarr", noise((2, 70, 70), dtype=np.uint8), "cyx", "0.4")

    def refuses(cause, source, output):
        before = contents()
        with pytest.raises(clreg.InputError, match=cause):
            clreg.apply(source, source, output=output)
        assert contents() == before

    refuses("would replace or change the input", "in.zarr", "in.zarr/0/out.zarr")
    sitk.WriteImage(in_memory(stain((20, 20))), "small.nrrd")
    with pytest.raises(clreg.InputError, match="is also an input"):
        clreg.apply("in.zarr", "small.nrrd", output="small.nrrd")
    refuses("was not written by an earlier run", "in.ome.tif", "in.zarr")
    clreg.apply("in.ome.tif", "in.ome.tif", output="out.zarr")
    with tifffile.TiffFile("in.ome.tif") as file:
        at = file.pages[0].dataoffsets[-1]
    with open("in.ome.tif", "r+b") as file:
        file.seek(at)
        file.write(bytes(30))
    refuses("in.ome.tif: is cut short or damaged", "in.ome.tif", "out.zarr")
    facts = Path("in.zarr/.zattrs")
    facts.write_text(facts.read_text("utf-8").replace('"y"', '"row"'), "utf-8")
    Path("in.zarr/.zmetadata").unlink(missing_ok=True)
    refuses("order of its axes", "in.zarr", "out.zarr")


def test_a_pair_is_fitted_on_a_level_and_refined_on_finer_ones(here, monkeypatch):
    monkeypatch.setattr("clreg._refine._SIDES", {2: 256})
    moving = in_memory(stain((640, 640)))
    truth = sitk.CompositeTransform([bend(moving), bend(moving, 1.5, 16).GetNthTransform(1)])
    save_tiff("moving.ome.tif", sitk.GetArrayFromImage(moving))
    save_zarr(
        "fixed.zarr",
        sitk.GetArrayFromImage(sitk.Resample(moving, truth, defaultPixelValue=140)).transpose(2, 0, 1),
        "cyx",
    )
    points = np.mgrid[100:540:13, 100:540:13].reshape(2, -1).T * STEP

    def error(result):
        return np.linalg.norm(clreg.points(points, result) - clreg.points(points, truth), axis=1).mean() / STEP

    coarse, fine = (clreg.register("fixed.zarr", "moving.ome.tif", refine=n) for n in (0, 1))
    assert coarse.warped.GetSize() == (160, 160) and fine.verdict == "good"
    assert error(fine) < 0.3 and 2 * error(fine) < error(coarse) < 2
    assert fine.report["refined"] == [{"level": 0, "blocks": 9, "corrected": 9}]
    fine.save("result")
    assert error("result/transform.h5") == pytest.approx(error(fine))
