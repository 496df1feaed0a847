"""An output never costs the user a file, is whole, and tells no more than the user typed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import samples
import SimpleITK as sitk
from conftest import contents, phantom
from samples import grid, noise, write

import clreg

PAIR = ("register", "0.mha", "1.mha")


@pytest.fixture(autouse=True)
def images(here):
    for n in range(3):
        sitk.WriteImage(phantom([44, 40], n), f"{n}.mha")
    sitk.WriteImage(sitk.JoinSeries([phantom([44, 40], n) for n in range(3)]), "stack.mha")
    Path("pairs.csv").write_text("name,fixed,moving\na,0.mha,1.mha\nb,0.mha,2.mha\n")


def shift_in(folder):
    return sitk.ReadTransform(f"{folder}/transform.h5").TransformPoint([0, 0])[0]


@pytest.mark.parametrize("overwrite", [{}, {"overwrite": True}])
def test_an_input_is_never_written(front, overwrite):
    write(samples.dose(noise((6, 5, 4), dtype=np.uint32), grid(1), np.arange(4) * 2.5), "dose/dose.dcm")
    front.refuses("also an input", "apply", "dose", reference="dose", output="dose/dose.dcm", **overwrite)
    sitk.WriteImage(phantom([44, 40]), "a.mhd")
    Path("b.mhd").write_text(Path("a.mhd").read_text())
    front.refuses("also an input", "apply", "b.mhd", reference="0.mha", output="a.mhd", **overwrite)
    os.link("0.mha", "link.mha")
    front.refuses("also an input", "apply", "0.mha", reference="1.mha", output="link.mha", **overwrite)


@pytest.mark.parametrize(
    ("name", "line", "options"),
    [
        ("report.html", PAIR, {"transform": "rigid"}),
        ("report.json", PAIR, {"transform": "rigid"}),
        ("warped.nii.gz", PAIR, {"transform": "rigid"}),
        ("transforms/0007.h5", ("series", "stack.mha"), {"slices": True}),
        ("report.html", ("template", ["0.mha", "1.mha"]), {"rounds": 1}),
    ],
)
def test_the_users_own_file_is_kept_unless_told(front, name, line, options):
    Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("mine")
    front.refuses("--overwrite", *line, output="out", **options)
    front(*line, output="out", overwrite=True, **options)
    assert b"mine" not in contents("out").values()


def test_a_rerun_replaces_its_own_files_and_no_others(front):
    front("series", "stack.mha", slices=True, output="out")
    front.refuses("--overwrite", "template", ["0.mha", "1.mha"], output="out")
    for name in ("out/transforms/mine.h5", "out/notes.txt"):
        Path(name).write_text("mine")
    os.chmod("out/corrected.nii.gz", 0o600)
    sitk.WriteImage(sitk.ReadImage("stack.mha")[:, :, :2], "stack.mha")
    front("series", "stack.mha", slices=True, output="out")
    assert sorted(os.listdir("out/transforms")) == ["0000.h5", "0001.h5", "mine.h5"]
    assert Path("out/notes.txt").read_text() == Path("out/transforms/mine.h5").read_text() == "mine"
    assert os.stat("out/corrected.nii.gz").st_mode & 0o777 == 0o600


def test_a_cohort_keeps_the_users_summary(said):
    Path("out").mkdir()
    Path("out/summary.csv").write_text("patient,age\n")
    assert "--overwrite" in said("batch pairs.csv -o out", 2)
    with pytest.raises(clreg.InputError, match="--overwrite"):
        clreg.batch("pairs.csv", "out")
    assert contents("out") == {"out/summary.csv": b"patient,age\n"}


@pytest.mark.skipif(subprocess.getstatusoutput("strace true")[0] != 0, reason="strace cannot run here")
@pytest.mark.parametrize("has_other_files", [False, True])
def test_a_kill_at_any_rename_leaves_the_old_result_the_new_one_or_none(said, has_other_files):
    line = "register 0.mha {}.mha -o out --transform translation --export elastix"
    names = ["out/report.json", "out/transform.h5", "out/warped.nii.gz", "out/TransformParameters.txt"]
    for kills in range(1, 40):
        said(line.format(1))
        if has_other_files:
            Path("out/notes.txt").write_text("mine")
        old = contents("out")
        calls = "rename,renameat,renameat2"
        trace = ["strace", "-o", os.devnull, "-e", f"trace={calls}", "-e", f"inject={calls}:signal=KILL:when={kills}"]
        if subprocess.run([*trace, os.environ["CLREG_TEST_COMMAND"], *line.format(2).split()]).returncode == 0:
            break
        now = contents("out")
        assert len({now[name] == old[name] for name in names if name in now}) <= 1
        assert names[0] not in now or all(name in now for name in names)
    assert 1 < kills < 39 and shift_in("out") == pytest.approx(2, abs=0.1)


def test_a_cohort_knows_its_inputs_by_their_content(said):
    line = "batch pairs.csv -o out --transform translation"
    for name in ("1.mha", "2.mha"):
        os.utime(name, (1e9, 1e9))
    said(line)
    for old, new in (("1.mha", "x"), ("2.mha", "1.mha"), ("x", "2.mha")):
        os.rename(old, new)
    said(line)
    assert [shift_in("out/a"), shift_in("out/b")] == pytest.approx([2, 1], abs=0.1)
    finished = contents("out/a")
    os.utime("1.mha")
    sitk.WriteImage(sitk.GetImageFromArray(noise((40, 44))), "2.mha")
    assert "1 failed" in said(line, 3) + Path("out/index.html").read_text()
    assert json.loads(Path("out/b/report.json").read_text())["verdict"] == "failed"
    sitk.WriteImage(phantom([44, 40]) * 0, "2.mha")
    said(line, 2)
    assert contents("out/a") == finished and not contents("out/b")


def test_no_file_holds_a_path_that_the_user_did_not_give(said, monkeypatch):
    folder = Path("jsmith/Doe_Jane_19610203")
    folder.mkdir(parents=True)
    for name in ("0.mha", "1.mha", "2.mha", "pairs.csv"):
        shutil.copy(name, folder)
    monkeypatch.chdir(folder)
    said("batch pairs.csv -o command --export elastix")
    clreg.batch("pairs.csv", "python", export="elastix", backend="cpu")
    clreg.register("0.mha", "1.mha", export="elastix").save("pair")
    assert [name for name, text in contents().items() if text and b"Doe_Jane" in text] == []
    assert json.loads(Path("python/b/report.json").read_text())["moving"] == "2.mha"
