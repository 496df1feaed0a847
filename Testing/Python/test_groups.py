import gzip
import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from conftest import assert_same, phantom

import clreg


@pytest.fixture
def run(command):
    """A series that moves by 0.5 mm a volume, with its time step as 2500 ms, and a table of gradients."""
    series = sitk.JoinSeries([phantom([28, 26, 18], 0.5 * n) for n in range(5)])
    sitk.WriteImage(series, "plain.nii")
    contents = bytearray(Path("plain.nii").read_bytes())
    contents[92:96], contents[123] = struct.pack("f", 2500), 2 | 16
    Path("run.nii.gz").write_bytes(gzip.compress(contents))
    np.savetxt("run.bvec", [[0, 1, 0, 0, 0.6], [0, 0, 1, 0, 0.8], [0, 0, 0, 1, 0]])
    return series


@pytest.fixture
def group(command):
    for n in range(3):
        sitk.WriteImage(phantom([44, 40], n), f"{n}.mha")
        sitk.WriteImage(phantom([44, 40], n) > 250, f"labels{n}.mha")


def test_a_series_is_corrected_as_its_files_say(run, command):
    command("series run.nii.gz -o out --reference 0 --bvec run.bvec")
    motion = np.genfromtxt("out/motion.tsv", names=True, missing_values="n/a")
    np.testing.assert_allclose(motion["trans_x"], 0.5 * np.arange(5), atol=0.03)
    np.testing.assert_allclose(motion["framewise_displacement"], [np.nan, *[0.5] * 4], atol=0.25)
    np.testing.assert_allclose(np.loadtxt("out/rotated.bvec"), np.loadtxt("run.bvec"), atol=0.01)
    corrected = sitk.ReadImage("out/corrected.nii.gz")[:, :, :, 3]
    move = sitk.ReadTransform("out/transforms/0003.h5")
    assert_same(corrected, sitk.Resample(run[:, :, :, 3], move, useNearestNeighborExtrapolator=True), 1)
    moves = (sitk.ReadTransform(f"out/transforms/000{n}.h5") for n in range(5))
    seen = np.all([sitk.GetArrayFromImage(sitk.Resample(corrected * 0 + 1, one)) for one in moves], 0)
    np.testing.assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage("out/mask.nii.gz")), seen)
    assert 0.8 < seen.mean() < 1
    header = gzip.decompress(Path("out/corrected.nii.gz").read_bytes())
    assert (struct.unpack("f", header[92:96])[0], header[123]) == (2500, 2 | 16)
    assert Path("out/report.html").read_text().count("<polyline") == 7


def test_a_series_larger_than_memory_gives_the_same_file(run, command, monkeypatch):
    command("series run.nii.gz -o whole")
    monkeypatch.setenv("CLREG_HOST_MEMORY_MB", "0.16")
    command("series run.nii.gz -o pieces")
    whole, pieces = (gzip.decompress(Path(name, "corrected.nii.gz").read_bytes()) for name in ("whole", "pieces"))
    assert whole == pieces
    Path("cut.nii.gz").write_bytes(Path("run.nii.gz").read_bytes()[:-900])
    command("series cut.nii.gz -o cut", 2)
    assert not [*Path().glob(".clreg-*"), *Path().glob("cut/*")]


def test_a_series_in_python_takes_tables_either_way_round(run, backend):
    directions = np.loadtxt("run.bvec")
    result = clreg.series(run, reference=2, bvec=directions.T, bval=[1000] * 5)
    assert (result.verdict, result.report["backend"], result.image.GetSize()) == ("good", backend, run.GetSize())
    np.testing.assert_allclose(result.motion[:, 0], 0.5 * np.arange(-2, 3), atol=0.03)
    np.testing.assert_allclose(result.bvec, directions, atol=0.01)
    with pytest.raises(clreg.InputError, match="has 4 b-vectors, but the series has 5"):
        clreg.series(run, bvec=directions[:, :4])


@pytest.mark.parametrize(
    "text", ["b-values\n\n0,5,5,5,5\n", "\ufeff0\r\n5\r\n5\r\n5\r\n5", "0;5,0;5;5;5 # b", "0\t5 5  5 5 "]
)
def test_b_values_are_read_as_people_save_them(run, command, text):
    Path("run.bval").write_text(text)
    command("series run.nii.gz -o out --bval run.bval --no-html")


def test_a_header_orders_the_b_vectors(run, command):
    np.savetxt("named.csv", np.loadtxt("run.bvec")[[2, 0, 1]].T, delimiter=",", header="gz,gx,gy", comments="")
    command("series run.nii.gz -o out --bvec named.csv --no-html")
    np.testing.assert_allclose(np.loadtxt("out/rotated.bvec"), np.loadtxt("run.bvec"), atol=0.01)


def test_a_blank_slice_is_named_and_the_rest_are_kept(command):
    frames = [phantom([44, 40], n) for n in range(3)]
    sitk.WriteImage(sitk.JoinSeries([*frames, frames[0]]), "stack.mha")
    command("series stack.mha -o out", 2)
    command("series stack.mha -o out --slices")
    sitk.WriteImage(stack := sitk.JoinSeries([frames[0], frames[1] * 0, frames[2]]), "stack.mha")
    command("series stack.mha -o out --slices --reference 0", 3)
    with pytest.warns(UserWarning, match="slice 1 failed"), pytest.raises(clreg.RegistrationError) as failure:
        clreg.series("stack.mha", slices=True, reference=0, output="out")
    result = failure.value.result
    assert (result.verdict, result.transforms[1]) == ("doubtful", None)
    assert sorted(os.listdir("out/transforms")) == ["0000.h5", "0002.h5"]
    assert_same(sitk.ReadImage("out/corrected.nii.gz")[:, :, :1], stack[:, :, :1])
    np.testing.assert_allclose(sitk.ReadTransform("out/transforms/0002.h5").TransformPoint([0, 0]), [2, 0], atol=0.05)


def test_a_template_resumes_after_a_kill_to_the_same_result(group, command):
    sitk.WriteImage(phantom([44, 40]) * 0, "blank.mha")
    line = "template 0.mha 1.mha blank.mha 2.mha --rounds 12 --backend cpu -o "
    command(line + "whole", 3)
    with subprocess.Popen([os.environ.get("CLREG_TEST_COMMAND", "clreg"), *line.split(), "killed"]) as process:
        while not Path("killed/checkpoint.cbor").exists() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    command(line + "killed", 3)
    report = json.loads(Path("killed/report.json").read_text())
    assert report["resumed_rounds"] > 0
    assert [member["verdict"] == "failed" for member in report["members"]] == [False, False, True, False]
    assert not Path("killed/checkpoint.cbor").exists()
    assert_same(sitk.ReadImage("killed/template.nii.gz"), sitk.ReadImage("whole/template.nii.gz"))
    moves = [sitk.ReadTransform(f"killed/transforms/000{n}.h5").TransformPoint([0, 0]) for n in (0, 1, 3)]
    np.testing.assert_allclose(moves, [[-1, 0], [0, 0], [1, 0]], atol=0.15)


def test_a_group_of_mixed_dimensions_is_refused(group):
    with pytest.raises(clreg.InputError, match=r"image 1: is 3-D, but 0\.mha is 2-D"):
        clreg.template(["0.mha", phantom([20, 20, 20])])


def test_segment_writes_the_labels_and_their_volumes(group, command):
    command("segment 1.mha --atlas 0.mha labels0.mha --atlas 2.mha labels2.mha -o out")
    labels = sitk.ReadImage("out/labels.nii.gz")
    voxels = sitk.GetArrayFromImage(labels)
    assert (voxels != sitk.GetArrayFromImage(sitk.ReadImage("labels1.mha"))).mean() < 0.04
    np.testing.assert_allclose(
        np.loadtxt("out/volumes.csv", delimiter=",", skiprows=1), [1, *voxels.sum() * np.array([1, 1.25])]
    )
    assert_same(
        clreg.segment("1.mha", [("0.mha", "labels0.mha"), (sitk.ReadImage("2.mha"), "labels2.mha")]).image, labels
    )
    command("segment 1.mha --atlas 0.mha -o out", 2)


def test_guidance_is_the_same_in_the_command_a_batch_and_python(group, command):
    colours = [
        sitk.Compose([sitk.Cast(phantom([44, 40], n) * k // 12, sitk.sitkUInt8) for k in (1, 2, 1)]) for n in (0, 2)
    ]
    for n, colour in zip((0, 2), colours, strict=True):
        colour.SetOrigin([0, 0])
        colour.SetDirection([1, 0, 0, 1])
        colour.SetSpacing([1, 1])
        sitk.WriteImage(colour, f"{n}.png")
        np.savetxt(f"{n}.txt", np.array([[0, 0], [9, 1], [2, 12]]) + np.array([n, 0]))
    guidance = "--channel 0.png 2.png 0.5 --guide-labels labels0.mha labels2.mha --rigid-mask labels0.mha --axis j"
    command(f"register 0.mha 2.mha -o one {guidance} --guide-points 0.txt 2.txt")
    command(f"register 0.mha 2.mha -o again {guidance} --guide-points 0.txt 2.txt --plan one/report.json")
    Path("pairs.csv").write_text("name,fixed,moving,fixed_guide_points,moving_guide_points\na,0.mha,2.mha,0.txt,2.txt")
    command(f"batch pairs.csv -o all {guidance}")
    result = clreg.register(
        "0.mha",
        "2.mha",
        channel=[(*colours, 0.5)],
        guide_labels=("labels0.mha", sitk.ReadImage("labels2.mha")),
        guide_points=(np.loadtxt("0.txt"), "2.txt"),
        rigid_mask="labels0.mha",
        axis="j",
    )
    assert {term.get("channel", 0) for term in result.report["plan"]["stages"][-1]["terms"]} == {0, 1, 2, 3}
    assert result.report["guide_landmark_error"]["after"]["mean"] < 0.5
    for folder in ("one", "again", "all/a"):
        assert_same(sitk.ReadImage(f"{folder}/warped.nii.gz"), result.warped)
