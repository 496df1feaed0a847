#include "Parallel.h"
#include "itkAffineTransform.h"
#include "itkBSplineTransform.h"
#include "itkCLTransformChain.h"

namespace clreg
{
namespace
{
template <unsigned int VDimension>
using TransformPointer = typename itk::Transform<double, VDimension, VDimension>::Pointer;

template <unsigned int VDimension>
TransformPointer<VDimension>
ToStock(const AffineMap & map)
{
  itk::Matrix<double, VDimension, VDimension> matrix;
  itk::Vector<double, VDimension>             offset;
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    std::copy_n(map.rows[row].begin(), VDimension, matrix[row]);
    offset[row] = map.rows[row][3];
  }
  const auto affine = itk::AffineTransform<double, VDimension>::New();
  affine->SetMatrix(matrix);
  affine->SetOffset(offset);
  return affine.GetPointer();
}

template <unsigned int VDimension>
TransformPointer<VDimension>
ToStock(const Spline & spline)
{
  // ITK's order: size, origin, spacing, then the direction by rows.
  const Vector                     spacing = spline.knotToWorld.Scales();
  itk::OptimizerParameters<double> grid(VDimension * (3 + VDimension));
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    grid[row] = static_cast<double>(spline.size[row]);
    grid[VDimension + row] = spline.knotToWorld.rows[row][3];
    grid[2 * VDimension + row] = spacing[row];
    for (unsigned int column = 0; column < VDimension; ++column)
    {
      grid[(3 + row) * VDimension + column] = spline.knotToWorld.rows[row][column] / spacing[column];
    }
  }
  const auto stock = itk::BSplineTransform<double, VDimension, 3>::New();
  stock->SetFixedParameters(grid);
  itk::OptimizerParameters<double> coefficients;
  coefficients.SetData(const_cast<double *>(spline.coefficients.get()), VDimension * spline.KnotCount(), false);
  stock->SetParametersByValue(coefficients);
  return stock.GetPointer();
}
} // namespace

template <unsigned int VDimension>
void
AssignChain(const Chain & chain, itk::CompositeTransform<double, VDimension> & composite, int threads)
{
  // Faulting in fresh megabytes for the coefficients would otherwise rival the time of fitting them on a GPU.
  std::vector<TransformPointer<VDimension>> parts(chain.size());
  ParallelFor(threads, static_cast<std::ptrdiff_t>(chain.size()), 1,
              [&](std::ptrdiff_t begin, std::ptrdiff_t end)
              {
                for (std::ptrdiff_t n = begin; n < end; ++n)
                {
                  parts[n] = std::visit([](const auto & step) { return ToStock<VDimension>(step); }, chain[n]);
                }
              });
  composite.ClearTransformQueue();
  for (const auto & part : parts)
  {
    composite.PrependTransform(part);
  }
}

template void
AssignChain(const Chain &, itk::CompositeTransform<double, 2> &, int);
template void
AssignChain(const Chain &, itk::CompositeTransform<double, 3> &, int);
} // namespace clreg
