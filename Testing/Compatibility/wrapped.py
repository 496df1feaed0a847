"""Calls the wrapped classes from ITK's Python, on both backends. The argument is the folder where Consumer ran."""

import sys
from typing import Any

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


def compose_a_pipeline(backend: str) -> NDArray[np.float32]:
    """As Consumer.cxx does in C++."""
    shift = itk.TranslationTransform[itk.D, 2].New()
    shift.SetOffset([1.5, -0.25])
    crop = itk.cl_crop_and_resize_image_filter(blobs(0), box=[0.1, 0.1, 0.9, 0.9], size=[64, 60], backend_name=backend)
    even = itk.cl_histogram_equalization_image_filter(crop, backend_name=backend)
    score, _ = itk.clgicov_image_filter(even, radii=[3.0, 8.0], backend_name=backend)
    options = {"transform": shift, "reference_image": score, "use_reference_image": True, "backend_name": backend}
    return np.asarray(itk.cl_resample_image_filter(score, **options))


def updated(stage: Any, backend: str) -> Any:  # noqa: ANN401
    stage.SetBackendName(backend)
    stage.Update()
    assert stage.GetBackendUsedName() == backend, stage.GetNameOfClass()
    return stage


def check_fields(backend: str) -> None:
    field_type, image, moved = itk.Image[itk.Vector[itk.F, 2], 2], blobs(0), blobs(1)
    shift = itk.TranslationTransform[itk.D, 2].New()
    shift.SetOffset([1.0, 0.0])
    maker = itk.CLTransformToDisplacementFieldFilter[field_type, itk.D].New(Transform=shift, Size=[56, 48])
    field = updated(maker, backend).GetOutput()
    warp = itk.CLWarpImageFilter[Image, Image, field_type].New(Input=image, DisplacementField=field)
    twice = itk.CLComposeDisplacementFieldsImageFilter[field_type, field_type].New(
        DisplacementField=field, WarpingField=field
    )
    back = itk.CLInvertDisplacementFieldImageFilter[field_type, field_type].New(DisplacementField=field)
    jacobian = itk.CLDisplacementFieldJacobianDeterminantFilter[field_type, itk.F].New(Input=field)
    for stage, expected in (
        (warp, itk.array_from_image(moved)[20, 30]),
        (twice, [2, 0]),
        (back, [-1, 0]),
        (jacobian, 1),
    ):
        np.testing.assert_allclose(
            itk.array_from_image(updated(stage, backend).GetOutput())[20, 30], expected, atol=0.02
        )
    for kind in ("", "Diffeomorphic", "FastSymmetricForces"):
        demons = getattr(itk, f"CL{kind}DemonsRegistrationFilter")[Image, Image, field_type]
        stage = updated(demons.New(FixedImage=moved, MovingImage=image, NumberOfIterations=50), backend)
        np.testing.assert_allclose(itk.array_from_image(stage.GetOutput())[20, 35], [1, 0], atol=0.2)
    mesh = itk.Mesh[itk.F, 2].New()
    mesh.SetPoint(0, [3, 4])
    mover = itk.CLTransformMeshFilter[type(mesh), type(mesh), itk.Transform[itk.D, 2, 2]].New(
        Input=mesh, Transform=shift
    )
    assert list(updated(mover, backend).GetOutput().GetPoint(0)) == [4, 4]


def check_metrics(backend: str) -> None:
    for kind in ("MeanSquares", "Correlation", "MattesMutualInformation", "ANTSNeighborhoodCorrelation"):
        values = []
        for prefix in ("", "CL"):
            metric = getattr(itk, f"{prefix}{kind}ImageToImageMetricv4")[Image, Image].New()
            metric.SetFixedImage(blobs(0))
            metric.SetMovingImage(blobs(2))
            metric.SetBackendName(backend) if prefix else None
            metric.Initialize()
            values.append(metric.GetValue())
        assert metric.GetBackendUsedName() == backend
        np.testing.assert_allclose(values[0], values[1], rtol=0.01, err_msg=kind)


def check_others(backend: str) -> None:
    image, ball = blobs(0), itk.FlatStructuringElement[2].Ball(2)
    for name in ("GrayscaleDilateImageFilter", "GrayscaleErodeImageFilter"):
        ours, stock = (
            getattr(itk, prefix + name)[Image, Image, type(ball)].New(Input=image, Kernel=ball) for prefix in ("CL", "")
        )
        stock.Update()
        np.testing.assert_array_equal(updated(ours, backend).GetOutput(), stock.GetOutput())
    histogram = itk.CLImageToHistogramFilter[Image].New(Input=image, AutoMinimumMaximum=True)
    histogram.SetHistogramSize([8])
    assert updated(histogram, backend).GetOutput().GetTotalFrequency() == 48 * 56
    cells = updated(itk.CLCellDetectionFilter[Image].New(Input=image, PolarityName="bright"), backend)
    assert sorted(itk.array_from_vnl_matrix(cells.GetTable())[:, 0]) == [16, 24, 36]
    film = itk.image_from_array(np.stack([itk.array_from_image(blobs(shift)) for shift in (0, 1, 2)]))
    tracks = updated(itk.CLCellTrackingFilter[type(film)].New(Input=film, PolarityName="bright"), backend)
    assert list(itk.array_from_vnl_matrix(tracks.GetTable())[:, 5]) == [1, 2, 3] * 3
    series = itk.CLSeriesRegistrationFilter[type(film), type(film)].New(Input=film, ReferenceVolume=0)
    assert np.ptp(itk.array_from_image(updated(series, backend).GetOutput())[:, 8:-8, 8:-8], axis=0).max() < 1
    quality = itk.CLRegistrationQualityFilter[Image, Image].New(FixedImage=image, MovingImage=image)
    quality.SetTransform(itk.TranslationTransform[itk.D, 2].New())
    assert updated(quality, backend).GetVerdictName() == "good"
    for name in (
        "LabelFusionImageFilter",
        "TemplateConstructionFilter",
        "N4BiasFieldCorrectionImageFilter",
        "SyNImageRegistrationMethod",
        "RegistrationParameterScalesFromPhysicalShift",
    ):
        assert next(iter(getattr(itk, f"CL{name}").values())).New().GetNameOfClass() == f"CL{name}"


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
        in_cpp = np.fromfile(f"{sys.argv[1]}/pipeline-{backend}.raw", np.float32).reshape(60, 64)
        np.testing.assert_allclose(compose_a_pipeline(backend), in_cpp, atol=1e-5 * np.abs(in_cpp).max())
        for check in (check_fields, check_metrics, check_others):
            check(backend)
    print("The wrapped classes ran on both backends.")


main()
