#pragma once

#include "itkCompositeTransform.h"
#include "itkDisplacementFieldTransform.h"
#include "itkTestImages.h"

#include <gtest/gtest.h>

namespace clreg::testing
{
using PointMap = std::function<itk::Point<double, 3>(const itk::Point<double, 3> &)>;

/** A plain loop over the 64 control points. Near the grid's border, stock ITK decides. */
inline itk::Point<double, 3>
ThroughBSpline(const itk::BSplineTransform<double, 3, 3> & spline,
               const itk::Image<double, 3> &               grid,
               const itk::Point<double, 3> &               point)
{
  itk::ContinuousIndex<double, 3> at;
  grid.TransformPhysicalPointToContinuousIndex(point, at);
  const itk::Size<3> size = grid.GetBufferedRegion().GetSize();
  double             weights[3][4];
  std::size_t        first = 0;
  for (int axis = 2; axis >= 0; --axis)
  {
    if (!(at[axis] > 1 && at[axis] < static_cast<double>(size[axis]) - 2))
    {
      return spline.TransformPoint(point);
    }
    const auto   below = static_cast<std::size_t>(at[axis]);
    const double t = at[axis] - static_cast<double>(below);
    const double s = 1 - t;
    weights[axis][0] = s * s * s / 6;
    weights[axis][1] = (4 - 3 * t * t * (2 - t)) / 6;
    weights[axis][2] = (4 - 3 * s * s * (2 - s)) / 6;
    weights[axis][3] = t * t * t / 6;
    first = first * size[axis] + below - 1;
  }
  const double * const  parameters = spline.GetParameters().data_block();
  const double * const  x = weights[0];
  itk::Point<double, 3> moved = point;
  for (std::size_t row = 0; row < 16; ++row)
  {
    const double * c = parameters + first + (row / 4 * size[1] + row % 4) * size[0];
    for (int axis = 0; axis < 3; ++axis, c += size[0] * size[1] * size[2])
    {
      moved[axis] +=
        weights[2][row / 4] * weights[1][row % 4] * (x[0] * c[0] + x[1] * c[1] + x[2] * c[2] + x[3] * c[3]);
    }
  }
  return moved;
}

/** The maps of a transform, in the order that a point goes through them. */
inline void
AddMaps(const StockTransform<3> * transform, std::vector<PointMap> & maps)
{
  if (const auto * chain = dynamic_cast<const itk::CompositeTransform<double, 3> *>(transform))
  {
    for (std::size_t n = chain->GetNumberOfTransforms(); n > 0; --n)
    {
      AddMaps(chain->GetNthTransformConstPointer(n - 1), maps);
    }
  }
  else if (const auto * spline = dynamic_cast<const itk::BSplineTransform<double, 3, 3> *>(transform))
  {
    maps.emplace_back([spline, grid = spline->GetCoefficientImages()[0]](const auto & point)
                      { return ThroughBSpline(*spline, *grid, point); });
  }
  else
  {
    maps.emplace_back([transform](const auto & point) { return transform->TransformPoint(point); });
  }
}

/** The same transform at a grid's voxels. Stock ITK is slow through a long chain, so it checks one voxel in 97. */
inline StockTransform<3>::ConstPointer
AtVoxels(const StockTransform<3> * transform, const itk::ImageBase<3> * grid)
{
  std::vector<PointMap> maps;
  AddMaps(transform, maps);
  const auto field = itk::Image<itk::Vector<double, 3>, 3>::New();
  field->CopyInformation(grid);
  field->SetRegions(grid->GetLargestPossibleRegion());
  field->Allocate();
  const auto sample = [&](std::ptrdiff_t n)
  {
    const auto            point = field->TransformIndexToPhysicalPoint<double>(field->ComputeIndex(n));
    itk::Point<double, 3> moved = point;
    for (const PointMap & map : maps)
    {
      moved = map(moved);
    }
    EXPECT_TRUE(n % 97 != 0 || moved.EuclideanDistanceTo(transform->TransformPoint(point)) < 1e-9) << n;
    field->GetBufferPointer()[n] = moved - point;
  };
  itk::MultiThreaderBase::New()->ParallelizeArray(0, field->GetBufferedRegion().GetNumberOfPixels(), sample, nullptr);
  const auto sampled = itk::DisplacementFieldTransform<double, 3>::New();
  sampled->SetDisplacementField(field);
  return sampled.GetPointer();
}
} // namespace clreg::testing
