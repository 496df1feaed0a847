"""Files that are cut, too large or changed at random get a clear refusal, or a result."""

import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import samples
import SimpleITK as sitk
from conftest import DATA
from samples import grid, noise, square, write

import clreg

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One of each format. A name starts with how it is read."""
    folder = tmp_path_factory.mktemp("samples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("CLREG_BACKEND", "cpu")
        volume, affine = noise((6, 5, 4)), grid(1, True)
        for name in ("image.nii", "image.nii.gz", "image.mgh", "image.mgz"):
            samples.save(name, volume, affine, kind=nib.MGHImage if ".mg" in name else nib.Nifti1Image)
        samples.save("image-2.nii", noise((6, 5, 4, 1, 6)), affine, 1005, nib.Nifti2Image)
        counts = volume.astype(np.uint16)
        for name in ("image.mha", "image.nrrd", "image.vtk", "image.tif"):
            sitk.WriteImage(sitk.GetImageFromArray(counts), name)
        sitk.WriteImage(sitk.GetImageFromArray(counts), "image-packed.mha", useCompression=True)
        for name in ("image.png", "image.jpg", "image.bmp"):
            sitk.WriteImage(sitk.GetImageFromArray(noise((40, 50), dtype=np.uint8)), name)
        sitk.WriteTransform(sitk.Euler3DTransform([1, 2, 3], 0.1, 0.2, 0.3), "transform-itk.mat")
        write(samples.dose(counts, grid(1), np.arange(4) * 2.5), "image-dose.dcm")
        write(samples.mosaic(counts, affine), "image-mosaic.dcm")
        write(samples.enhanced(counts, grid(1), [(z, 1, 2) for z in range(4)]), "image-frames.dcm")
        write(samples.structure_set([(1, "Body", [square(0.5, 3.5, z) for z in (1, 2)])], affine), "image-set.dcm")
        samples.ct_series("ct", counts, affine)
        clreg.apply("image-set.dcm", "ct", output="image-segments.dcm", to="seg", moving="ct")
        clreg.apply("image-set.dcm", "ct", output="image.seg.nrrd", moving="ct")
        clreg.convert(samples.linear_transform()[0], "transform-linear.dcm", fixed="ct", moving="ct")
        clreg.convert(samples.bent_transform(), "transform-bent.dcm", fixed="ct", moving="ct")
        shutil.rmtree("ct")
        images = {"fixed": "image.nii", "moving": "image.nii"}
        for name, to in {"transform.mat": "flirt", "transform.lta": "lta", "transform.toml": "elastix"}.items():
            clreg.convert(samples.linear_transform()[0], name, to=to, **images)
        for to in ("fnirt", "niftyreg"):
            clreg.convert(samples.bent_transform(), f"transform-{to}.nii", to=to, **images)
        knots = nib.load("transform-niftyreg.nii")
        knots.header["intent_p1"] = 2
        knots.to_filename("transform-grid.nii")
        samples.save("transform-knots.nii", noise((4, 4, 4, 3)), np.diag([3, 3, 3, 1]), 2007)
        for name in samples.MESHES:
            samples.write_mesh(name)
            os.rename(name, f"points-{name}")
        samples.surface().to_filename("points.gii")
        Path("points.csv").write_text('name,x,y,z,defined\n"a,\nb",1,2,3,1\nc,4,5,6,0\nd,5,7,2,1\n')
        for name in ("points.fcsv", "points.mrk.json"):
            clreg.points("points.csv", sitk.AffineTransform(3), output=name)
    return sorted(folder.iterdir())


def read(name, folder):
    if name.startswith("image"):
        clreg.apply(name, np.zeros((2, 2, 2)), sitk.AffineTransform(3))
    elif name.startswith("transform"):
        name = f"[{name},flirt]" if name == "transform.mat" else name
        clreg.points([1, 2, 3], name, fixed=folder / "image.nii", moving=folder / "image.nii")
    else:
        clreg.points(name, sitk.AffineTransform(3), output=f"out-{name}")


def test_a_cut_file_is_refused_by_name(files, here):
    for file in files:
        whole = file.read_bytes()
        # Lists, and text that has no closing mark, may end after any line.
        if file.suffix not in (".csv", ".fcsv", ".obj", ".toml"):
            for share in (0, 0.1, 0.45, 0.7, 0.93):
                Path(file.name).write_bytes(whole[: int(share * len(whole))])
                with pytest.raises(clreg.InputError, match=file.name):
                    read(file.name, file.parent)


def test_a_claim_or_a_file_beyond_the_limits_is_refused_at_once(files, here):
    sources = {file.name: file.read_bytes() for file in files}
    for name, at, claim in (
        ("image-2.nii", 24, struct.pack("<3q", *[2**40] * 3)),
        ("image-2.nii", 24, struct.pack("<3q", *[1000] * 3)),
        ("image.mgh", 4, struct.pack(">3i", *[2**30] * 3)),
        ("image.mgh", 4, struct.pack(">3i", *[2000] * 3)),
        ("points-bytes.stl", 80, struct.pack("<I", 2**32 - 1)),
        ("points-bytes.vtk", sources["points-bytes.vtk"].index(b"POINTS"), b"POINTS 99999999999 float\n"),
    ):
        Path(name).write_bytes(sources[name][:at] + claim + sources[name][at + len(claim) :])
        with pytest.raises(clreg.InputError, match=r"limit of 2\^34|cut short"):
            read(name, files[0].parent)
    for name in ("points.csv", "points.gii", "transform.toml"):
        Path(name).write_bytes(sources[name])
        os.truncate(name, 2**33)
        with pytest.raises(clreg.InputError, match="is larger than"):
            read(name, files[0].parent)


def changes_of(file, dice):
    for _ in range(30):
        changed = bytearray(file.read_bytes())
        for _ in range(3):
            changed[int(len(changed) * dice.random() ** 3)] = dice.choice([0, 255, *b'9-" \n', dice.randrange(256)])
        yield changed


def test_a_changed_file_is_read_or_refused(files, here):
    dice = random.Random(1)
    refusals = 0
    for file in files:
        for changed in changes_of(file, dice):
            Path(file.name).write_bytes(changed)
            try:
                read(file.name, file.parent)
            except clreg.InputError:
                refusals += 1
    assert 100 < refusals < 30 * len(files)


@pytest.mark.skipif("CLREG_TEST_FUZZER" not in os.environ, reason="Testing/Fuzzers/run.sh runs this")
def test_the_readers_survive_mutation_under_the_sanitizers(files, here):
    """A seed is a file's name on one line, and then its bytes."""
    Path("seeds").mkdir()
    dice = random.Random(2)
    for file in [*files, *(Path(__file__).parents[1] / "Fuzzers" / "Seeds").iterdir()]:
        whole = file.read_bytes()
        cuts = (whole[: int(share * len(whole))] for share in (0.1, 0.45, 0.93))
        for n, content in enumerate([whole, *cuts, *changes_of(file, dice)]):
            Path("seeds", f"{file.name}-{n}").write_bytes(f"{file.name}\n".encode() + content)
    for file in DATA.glob("formats/*.dcm"):
        Path("seeds", file.name).write_bytes(b"image.dcm\n" + file.read_bytes())
    subprocess.run([*os.environ["CLREG_TEST_FUZZER"].split(), "seeds"], check=True)
