"""Calls each wrapped filter from ITK's Python, on both backends, beside the stock class or NumPy."""

import itk
import numpy as np
from numpy.typing import NDArray

Image = itk.Image[itk.F, 2]


def blobs(shift: float) -> object:
    y, x = np.mgrid[:48, :56]
    centres = [(16, 14), (36, 20), (24, 34)]
    values = sum(100 * np.exp(-((x + shift - a) ** 2 + (y - b) ** 2) / 40) for a, b in centres)
    return itk.image_from_array(np.asarray(values, np.float32))


def result_of(name: str, backend: str | None, **settings: object) -> NDArray[np.float32]:
    stage = getattr(itk, name)[Image, Image].New(**settings)
    if backend:
        stage.SetBackendName(backend)
    stage.Update()
    assert not backend or stage.GetBackendUsedName() == backend, name
    return np.asarray(itk.array_from_image(stage.GetOutput()))


def main() -> None:
    image, moved = blobs(0), blobs(2)
    values = itk.array_from_image(image)
    shift = itk.TranslationTransform[itk.D, 2].New()
    shift.SetOffset([1.5, -0.25])
    drop_ins: dict[str, dict[str, object]] = {
        "ResampleImageFilter": {"Transform": shift, "ReferenceImage": image, "UseReferenceImage": True},
        "DiscreteGaussianImageFilter": {"Variance": 2.0},
        "SmoothingRecursiveGaussianImageFilter": {"Sigma": 2.0},
        "MultiResolutionPyramidImageFilter": {"NumberOfLevels": 2},
        "HistogramMatchingImageFilter": {"ReferenceImage": moved},
    }
    for backend in ("cpu", "opencl"):
        for name, settings in drop_ins.items():
            ours = result_of("CL" + name, backend, Input=image, **settings)
            np.testing.assert_allclose(ours, result_of(name, None, Input=image, **settings), atol=0.01, err_msg=name)
        lessened = result_of("CLScalarArithmeticImageFilter", backend, Input=blobs(0), Value=3.0)
        np.testing.assert_allclose(lessened, values - 3, atol=1e-4)
        equalized = result_of("CLHistogramEqualizationImageFilter", backend, Input=image)
        darkest = np.mean(equalized == 0)
        ranks = np.argsort(np.argsort(values, axis=None)).reshape(values.shape) / values.size
        np.testing.assert_allclose(equalized, np.maximum(ranks - darkest, 0) / (1 - darkest), atol=0.1)
        warped = result_of("CLImageRegistrationFilter", backend, FixedImage=image, MovingImage=moved)
        assert np.abs(warped - values).mean() < np.abs(itk.array_from_image(moved) - values).mean() / 5
    print("Every wrapped filter ran on both backends.")


main()
