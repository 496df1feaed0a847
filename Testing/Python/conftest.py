import os
import re
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import clreg

DATA = Path(os.environ.get("CLREG_TEST_DATA", "none")).resolve()


@pytest.fixture(params=["cpu", "opencl"])
def backend(request, monkeypatch, capfd):
    """Checks afterwards, by the log, that this backend did the work."""
    monkeypatch.setenv("CLREG_LOG", "1")
    monkeypatch.setenv("CLREG_BACKEND", request.param)
    yield request.param
    used = {line.split()[2] for line in capfd.readouterr().err.splitlines() if line.startswith("clreg: CL")}
    assert used == {request.param}


@pytest.fixture
def doubles(request):
    """Comes before `backend`, which expects some work."""
    if request.node.callspec.params["backend"] == "opencl" and not clreg.devices()[0]["doubles"]:
        pytest.skip("the device has no doubles")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        program = os.environ.get("CLREG_TEST_COMMAND", "clreg")
        done = subprocess.run([program, *line.split()], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run


def phantom(size, shift=0.0):
    """Blobs on an oblique grid with uneven spacing, moved by `shift` millimetres along x."""
    dimension = len(size)
    grid = sitk.Image(size, sitk.sitkInt16)
    grid.SetSpacing([1.25, 1, 1.5][:dimension])
    grid.SetOrigin([-20, -16, -12][:dimension])
    turn = np.eye(dimension)
    turn[:2, :2] = [[0.96, -0.28], [0.28, 0.96]]
    grid.SetDirection(turn.ravel().tolist())
    indices = np.stack(np.indices(size[::-1])[::-1], axis=-1)
    places = indices * grid.GetSpacing() @ turn.T + grid.GetOrigin() - np.eye(dimension)[0] * shift
    random = np.random.default_rng(1)
    centres = (random.uniform(0.15, 0.85, (30, dimension)) * size * grid.GetSpacing()) @ turn.T + grid.GetOrigin()
    values = sum(random.uniform(100, 400) * np.exp(-((places - centre) ** 2).sum(-1) / 14) for centre in centres)
    image = sitk.GetImageFromArray(values.astype(np.int16))
    image.CopyInformation(grid)
    return image


@pytest.fixture
def pair(tmp_path):
    """Also saved, as fixed.mha and moving.mha."""
    images = phantom([32, 30, 20]), phantom([32, 30, 20], 2)
    for image, name in zip(images, ["fixed.mha", "moving.mha"], strict=True):
        sitk.WriteImage(image, tmp_path / name)
    return images


def assert_same(actual, expected, tolerance=0):
    for part in ("GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(actual, part)(), getattr(expected, part)(), atol=1e-5)
    assert actual.GetPixelID() == expected.GetPixelID()
    np.testing.assert_allclose(sitk.GetArrayFromImage(actual), sitk.GetArrayFromImage(expected), 0, tolerance)


@pytest.fixture
def said(tmp_path, monkeypatch):
    """Runs the command, and returns its warnings or its error."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        program = os.environ.get("CLREG_TEST_COMMAND", "clreg")
        done = subprocess.run([program, *line.split(), "--backend", "cpu"], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.fixture
def here(tmp_path, monkeypatch):
    """For tests of files, which run on the CPU in an empty folder, and take no warning that they do not expect."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLREG_BACKEND", "cpu")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", category=UserWarning, module="test_", append=True)
        yield tmp_path


def contents(folder="."):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


class Front:
    """Runs a command by its Python names, as the program or as the package."""

    def __init__(self, is_python):
        self.is_python = is_python

    def run(self, name, *inputs, **options):
        """Returns the exit status, and what was said."""
        if not self.is_python:
            line = [name.replace("_", "-"), *(str(word) for one in inputs for word in np.ravel(one))]
            for key, value in options.items():
                for group in value if key == "atlas" else [value]:
                    line += [f"--{key.replace('_', '-')}", *([] if group is True else map(str, np.ravel(group)))]
            program = os.environ.get("CLREG_TEST_COMMAND", "clreg")
            done = subprocess.run([program, *line], capture_output=True, text=True)
            return done.returncode, done.stderr
        status = 0
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                self.call(name, *inputs, **options)
            except clreg.InputError as error:
                return 2, str(error)
            except clreg.RegistrationError:
                status = 3
        return status, "".join(f"{warning.message}\n" for warning in caught)

    def call(self, name, *inputs, **options):
        if name in ("math", "crop_resize"):
            output = options.pop("output")
            sitk.WriteImage(getattr(clreg, name)(*inputs, **options), output)
        elif name == "register":
            output, overwrite = options.pop("output"), options.pop("overwrite", False)
            try:
                clreg.register(*inputs, **options).save(output, overwrite=overwrite)
            except clreg.RegistrationError as error:
                error.result.save(output, overwrite=overwrite)
                raise
        else:
            getattr(clreg, name)(*inputs, **options)

    def __call__(self, *line, status=0, **options):
        actual, words = self.run(*line, **options)
        assert actual == status, words
        return words

    def refuses(self, cause, *line, **options):
        before = contents()
        words = self(*line, status=2, **options)
        assert re.search(cause, words) and len(words.splitlines()) == 1, words
        assert contents() == before

    def read(self, name, reference=None, **options):
        """What a file holds, which must need no warning."""
        assert self("apply", name, reference=reference or name, output="read.nrrd", **options) == ""
        return sitk.ReadImage("read.nrrd")


@pytest.fixture(params=["command", "python"])
def front(request, here):
    return Front(request.param == "python")
