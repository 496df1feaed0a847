"""Between the callers' kinds of transform and the core's."""

import importlib
import os
import tempfile
from typing import Any, TypeAlias

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from . import _core
from ._images import Kind, Place, rows_of, stock_image, to_core

AnyTransform: TypeAlias = Any
"""A SimpleITK or itk transform, a displacement field, a 4 x 4 or 3 x 3 matrix, a path, a Result, or a list of them."""


class VolumeTransforms(list[AnyTransform]):
    """A transform for each member of a group, or None. `apply` gives each volume of a series its own."""

    def __init__(self, chains: list[_core.Transform], kind: Kind) -> None:
        super().__init__(stock_transform(chain, kind) if chain.steps() else None for chain in chains)
        self.chains = chains
        for transform in self:
            if transform is not None:
                transform._of_series = self

    def __reduce__(self) -> tuple[Any, ...]:
        return VolumeTransforms, (self.chains, "sitk")


def of_matrix(matrix: NDArray[np.float64]) -> _core.Transform:
    dimension = len(matrix) - 1
    if matrix.shape not in ((3, 3), (4, 4)) or not np.allclose(matrix[-1], np.eye(dimension + 1)[-1], atol=1e-9):
        raise _core.InputError("a matrix must be 4 x 4, or 3 x 3 in 2-D, with a last row of zeros and a one")
    chain = _core.Transform(dimension)
    chain.add_linear(rows_of(matrix[:-1, :-1], matrix[:-1, -1].tolist()))
    return chain


def leaves(transform: sitk.Transform) -> list[sitk.Transform]:
    """In the order of a file. A point goes through the last one first."""
    transform = transform.Downcast()
    if not isinstance(transform, sitk.CompositeTransform):
        return [transform]
    return [leaf for n in range(transform.GetNumberOfTransforms()) for leaf in leaves(transform.GetNthTransform(n))]


def _add(chain: _core.Transform, step: sitk.Transform) -> None:
    dimension = chain.dimension
    if isinstance(step, sitk.BSplineTransform):
        planes = step.GetCoefficientImages()
        values = np.stack([sitk.GetArrayViewFromImage(plane) for plane in planes])
        chain.add_spline(Place.of(planes[0]).rows(), values if dimension == 3 else values[:, None], step.GetOrder())
    elif isinstance(step, sitk.DisplacementFieldTransform):
        if "NearestNeighbor" in str(step):  # SimpleITK has no getter for the interpolator.
            raise _core.InputError("a displacement field must be interpolated linearly")
        chain.add_field(to_core(step.GetDisplacementField()), "field")
    elif step.IsLinear():
        zero = [0.0] * dimension
        columns = [step.TransformVector(axis, zero) for axis in np.eye(dimension).tolist()]
        chain.add_linear(rows_of(np.transpose(columns), step.TransformPoint(zero)))
    else:
        raise _core.InputError(f"{step.GetName()} is not linear, a B-spline or a displacement field")


def flattened(transform: sitk.Transform) -> _core.Transform:
    chain = _core.Transform(transform.GetDimension())
    for step in reversed(leaves(transform)):
        _add(chain, step)
    return chain


def _composite(chain: _core.Transform) -> sitk.CompositeTransform:
    dimension = chain.dimension
    composite = sitk.CompositeTransform(dimension)
    for rows, values, order in reversed(chain.steps()):
        if values is None:
            matrix = np.array(rows)[:dimension]
            step = sitk.AffineTransform(matrix[:, :dimension].ravel().tolist(), matrix[:, 3].tolist())
        elif order > 0:
            place = Place.from_rows(rows, dimension)
            planes = values if dimension == 3 else values[:, 0]
            step = sitk.BSplineTransform([stock_image(plane, place, "sitk") for plane in planes], order)
        else:
            vectors = np.asarray(values if dimension == 3 else values[0], np.float64)
            step = sitk.DisplacementFieldTransform(stock_image(vectors, Place.from_rows(rows, dimension), "sitk"))
        composite.AddTransform(step)
    return composite


def stock_transform(chain: _core.Transform, kind: Kind) -> AnyTransform:
    composite = _composite(chain)
    if kind != "itk":
        return composite
    # The two packages each carry an ITK of their own, and share only its files.
    with tempfile.TemporaryDirectory() as folder:
        file = os.path.join(folder, "transform.h5")
        sitk.WriteTransform(composite, file)
        itk = importlib.import_module("itk")
        return itk.CompositeTransform[itk.D, chain.dimension].cast(itk.transformread(file)[0])
