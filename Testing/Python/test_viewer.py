"""report.html, in Chromium."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from samples import film_of_a_division, indices, save, through

import clreg

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")]

# Uses the page as a person would, and notes what each picture then shows.
VISIT = """
const seen = { errors: [], texts: {} };
onerror = (error) => seen.errors.push(error);
const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  (seen.texts[this.canvas.getAttribute("aria-label")] ??= {})[text] = [x / this.canvas.width, y / this.canvas.height];
  fillText.call(this, text, x, y);
};
const canvases = () => [...document.querySelectorAll("canvas")];
const pixels = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
const pictures = () => canvases().map((canvas) =>
    pixels(canvas).reduce((sum, x) => (31 * sum + x) % 1e9, 0));
const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
async function visit() {
  while (document.getElementById("status")) await fetch("data:,").then(() => pause(1));
  const note = (name) => (seen[name] = { pictures: pictures(), place: document.querySelector("output").value });
  note("start");
  seen.disagreement = canvases().map((canvas) =>
    pixels(canvas).reduce((sum, x, n, all) => sum + (n % 4 ? 0 : Math.abs(x - all[n + 1])), 0));
  for (const name of ["labels", "landmarks", "grid", "jacobian"]) {
    document.querySelector(`[name=${name}]`)?.click();
    note(name);
  }
  for (const mode of ["checker", "blend", "wipe", "flicker"]) {
    document.querySelector(`[value=${mode}]`).click();
    note(mode);
  }
  await pause(500);
  note("flickered");
  document.querySelector("[value=colour]").click();
  const [first] = canvases();
  const box = first.getBoundingClientRect();
  first.dispatchEvent(new PointerEvent("pointerdown", {
    buttons: 1, clientX: box.left + 0.8 * box.width, clientY: box.top + 0.3 * box.height }));
  note("clicked");
  first.dispatchEvent(new WheelEvent("wheel", { deltaY: -100 }));
  note("scrolled");
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
}
visit();
"""


PLAY = """
const seen = { errors: [] };
onerror = (error) => seen.errors.push(error);
const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
async function note(name, id, value) {
  const control = document.getElementById(id);
  const shown = () => document.querySelector("canvas").toDataURL();
  const before = shown();
  value ? Object.assign(control, { value }).dispatchEvent(new Event("input")) : control.click();
  for (let n = 0; n < 500 && shown() === before; n++) await fetch("data:,").then(() => pause(1));
  seen[name] = { changed: shown() !== before, number: document.getElementById("number").textContent };
}
async function visit() {
  while (!document.getElementById("number").textContent) await fetch("data:,").then(() => pause(1));
  await note("moved", "frame", 4);
  await note("numbered", "ids");
  await note("bare", "tracks");
  await note("bright", "brightness", 2);
  await note("played", "play");
  seen.input = document.querySelector("p").textContent;
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
}
visit();
"""


def visited(script=VISIT):
    page = Path("report.html").read_text()
    assert not re.search("https?:", page)
    Path("visit.html").write_text(page.replace("</body>", f"<script>{script}</script></body>"))
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile"
    line = f"chromium {options} --window-size=1200,900 --virtual-time-budget=100000 --dump-dom visit.html"
    shown = subprocess.run(line.split(), capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(html.unescape(shown.split("SEEN")[1]))
    assert seen["errors"] == []
    return seen


def changed(seen, before, after):
    return [a != b for a, b in zip(seen[before]["pictures"], seen[after]["pictures"], strict=True)]


def test_the_viewer_scrolls_compares_and_overlays(pair):
    # Voxels run up, to the right and to the front, which is no order that the page may keep.
    affine = nib.affines.from_matvec([[0, 2, 0], [0, 0, 2], [2, 0, 0]], [-30, -20, -32])
    images = [
        save(f"{n}<b>.nii", sitk.GetArrayFromImage(image).T, affine).get_filename() for n, image in enumerate(pair)
    ]
    labels = (indices((32, 30, 20)) // 8 @ [1, 4, 16]).T
    points = through(np.diag([-1, -1, 1, 1]) @ affine, [[16, 14, 9], [17, 15, 10]])
    scored = {
        "fixed_labels": labels,
        "moving_labels": np.roll(labels, 2, 2),
        "fixed_points": points,
        "moving_points": points + [0, 0, 3],
    }
    result = clreg.register(*images, **scored)
    result.save(".")
    page = Path("report.html").read_text()
    assert "<b>" not in page and "<td>bspline</td>" in page
    for row in result.report["dice_by_label"]:
        assert f"<th>{row['label']}</th><td>{row['before']:.3f}</td><td>{row['after']:.3f}</td>" in page
    assert np.mean([row["after"] for row in result.report["dice_by_label"]]) == pytest.approx(
        result.report["dice"]["after"]
    )

    seen = visited()
    before, after = np.reshape(seen["disagreement"], (3, 2)).T
    assert (after < before / 2).all()
    assert changed(seen, "start", "labels") == changed(seen, "labels", "landmarks") == [True] * 6
    assert changed(seen, "landmarks", "grid") == changed(seen, "grid", "jacobian") == [False, True] * 3
    for step in (
        "jacobian checker",
        "checker blend",
        "blend wipe",
        "wipe flicker",
        "flicker flickered",
        "jacobian clicked",
        "clicked scrolled",
    ):
        assert all(changed(seen, *step.split())), step
    # The click was towards the marks for left and front.
    marks = seen["texts"]["Axial, after"]
    assert marks["L"][0] > 0.9 > 0.1 > marks["R"][0] and marks["A"][1] < 0.1
    assert seen["texts"]["Coronal, before"]["S"][1] < 0.1 and seen["texts"]["Sagittal, before"]["A"][0] < 0.1
    places = [
        np.array(re.findall(r"-?[\d.]+", seen[step]["place"]), float) for step in ("start", "clicked", "scrolled")
    ]
    np.testing.assert_allclose(places[1] - places[0], [18, -8, 0], atol=2)
    np.testing.assert_allclose(places[2] - places[1], [0, 0, 2])


def test_a_picture_has_one_plane_and_no_sides(pair):
    clreg.register(pair[0][:, :, 10], pair[1][:, :, 10]).save(".")
    seen = visited()
    assert {name: list(texts) for name, texts in seen["texts"].items()} == {
        "Image, before": ["Before"],
        "Image, after": ["After"],
    }
    assert changed(seen, "landmarks", "grid") == [False, True]
    assert seen["clicked"] == seen["scrolled"]


def test_the_tracks_page_plays():
    sitk.WriteImage(sitk.GetImageFromArray(film_of_a_division()), "<b>film.mha")
    clreg.track("<b>film.mha", output=".")
    seen = visited(PLAY)
    assert all(seen[name]["changed"] for name in ("moved", "numbered", "bare", "bright", "played"))
    assert [seen[name]["number"] for name in ("moved", "played")] == ["Frame 4 of 6", "Frame 5 of 6"]
    assert seen["input"] == "<b>film.mha"
