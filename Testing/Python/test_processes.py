"""What holds for a whole interpreter, so each test starts its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


def run(code, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(code)],
        cwd=Path(__file__).parent,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("order", ["itk, SimpleITK, clreg", "clreg, SimpleITK, itk"])
def test_itks_images_give_itks_objects(order):
    pytest.importorskip("itk")
    first, second, third = order.split(", ")
    printed = run(f"""
        import {first}
        {"itk.Image" if first == "itk" else ""}
        import {second}, {third}
        import numpy as np
        from conftest import phantom
        originals = phantom([32, 30, 20]), phantom([32, 30, 20], 2)
        def converted(image):
            copy = itk.image_from_array(SimpleITK.GetArrayFromImage(image))
            copy.SetOrigin(image.GetOrigin())
            copy.SetSpacing(image.GetSpacing())
            copy.SetDirection(itk.matrix_from_array(np.reshape(image.GetDirection(), (3, 3))))
            return copy
        fixed, moving = map(converted, originals)
        result = clreg.register(fixed, moving, quality="fast")
        expected = clreg.register(*originals, quality="fast")
        assert np.array_equal(itk.array_from_image(result.warped), SimpleITK.GetArrayFromImage(expected.warped))
        assert np.allclose(result.warped["direction"], fixed["direction"])
        assert np.allclose(result.transform.TransformPoint((1, 2, 3)), expected.transform.TransformPoint((1, 2, 3)))
        assert np.allclose(clreg.points([1, 2, 3], result.transform), clreg.points([1, 2, 3], expected))
        field = clreg.field(result, fixed)
        assert np.allclose(clreg.points([1, 2, 3], field), clreg.points([1, 2, 3], expected), atol=0.1)
        print(type(result.warped).__name__, type(result.transform).__name__)
    """)
    assert printed == ["itkImageSS3", "itkCompositeTransformD3"]


def test_with_no_driver_it_runs_on_the_cpu(tmp_path):
    code = """
        import os
        os.environ.pop("OCL_ICD_FILENAMES", None)
        import clreg
        from conftest import phantom
        image = phantom([72, 64, 64])
        print(len(clreg.devices()), clreg.register(image, image, quality="fast").report["backend"])
        try:
            clreg.math(image, "add", 1, backend="opencl")
        except RuntimeError as error:
            print(type(error).__name__)
    """
    assert run(code, OCL_ICD_VENDORS=str(tmp_path)) == ["0", "cpu", "DeviceError"]


@pytest.mark.parametrize("parents", ["cpu", "opencl"])
def test_a_forked_worker_runs_whatever_its_parent_used(parents):
    printed = run(f"""
        import multiprocessing, numpy as np, clreg
        def work(backend):
            try:
                return clreg.math(np.ones((99, 99, 99), np.float32), "add", 1, backend=backend, threads=3).mean()
            except clreg.DeviceError as error:
                return "forked" in str(error)
        work("{parents}")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(work, ["auto", "opencl"]))
    """)
    assert printed == ["2.0", "2.0" if parents == "cpu" else "True"]


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work():
    printed = run("""
        import signal, threading, clreg
        from conftest import phantom
        signal.signal(signal.SIGINT, signal.default_int_handler)
        image = phantom([48, 48, 48])
        def interrupt():
            signal.raise_signal(signal.SIGINT)
        def work(*arguments, run=clreg._call.Call.run, **options):
            threading.Timer(0.1, interrupt).start()
            clreg._call.Call.run = run
            done.append(run(*arguments, **options))
        done = []
        clreg._call.Call.run = work
        try:
            clreg.register(image, image, quality="best", metric="mind", backend="cpu", threads=1)
        except KeyboardInterrupt:
            print(len(done), clreg.math(image, "add", 1).GetSize()[0])
    """)
    assert printed == ["0", "48"]
