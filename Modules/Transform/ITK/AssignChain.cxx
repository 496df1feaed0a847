#include "Compute/Parallel.h"
#include "itkAffineTransform.h"
#include "itkBSplineTransform.h"
#include "itkCLTransformChain.h"
#include "itkDisplacementFieldTransform.h"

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

// ITK's order: size, origin, spacing, then the direction by rows.
template <unsigned int VDimension>
itk::OptimizerParameters<double>
FixedParametersOf(const AffineMap & indexToWorld, const Index & size)
{
  const Vector                     spacing = indexToWorld.Scales();
  itk::OptimizerParameters<double> grid(VDimension * (3 + VDimension));
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    grid[row] = static_cast<double>(size[row]);
    grid[VDimension + row] = indexToWorld.rows[row][3];
    grid[2 * VDimension + row] = spacing[row];
    for (unsigned int column = 0; column < VDimension; ++column)
    {
      grid[(3 + row) * VDimension + column] = indexToWorld.rows[row][column] / spacing[column];
    }
  }
  return grid;
}

template <unsigned int VDimension, unsigned int VOrder>
TransformPointer<VDimension>
ToStockOfOrder(const Spline & spline)
{
  const auto stock = itk::BSplineTransform<double, VDimension, VOrder>::New();
  stock->SetFixedParameters(FixedParametersOf<VDimension>(spline.knotToWorld, spline.size));
  itk::OptimizerParameters<double> coefficients;
  coefficients.SetData(const_cast<double *>(spline.coefficients.get()), VDimension * spline.KnotCount(), false);
  stock->SetParametersByValue(coefficients);
  return stock.GetPointer();
}

template <unsigned int VDimension>
TransformPointer<VDimension>
ToStock(const Spline & spline)
{
  const std::array byOrder{ &ToStockOfOrder<VDimension, 1>, &ToStockOfOrder<VDimension, 2>,
                            &ToStockOfOrder<VDimension, 3> };
  return byOrder.at(spline.order - 1)(spline);
}

template <unsigned int VDimension>
TransformPointer<VDimension>
ToStock(const DisplacementField & field)
{
  const ImageView & vectors = field.vectors;
  const auto        stock = itk::DisplacementFieldTransform<double, VDimension>::New();
  stock->SetFixedParameters(FixedParametersOf<VDimension>(vectors.BufferToWorld(), vectors.region.size));
  double *          target = stock->GetModifiableDisplacementField()->GetBufferPointer()->GetDataPointer();
  const std::size_t count = VDimension * vectors.region.Count();
  vectors.type == PixelType::Float32 ? std::copy_n(static_cast<const float *>(vectors.pixels), count, target)
                                     : std::copy_n(static_cast<const double *>(vectors.pixels), count, target);
  return stock.GetPointer();
}
} // namespace

template <unsigned int VDimension>
void
AssignChain(const Chain & chain, itk::CompositeTransform<double, VDimension> & composite, int threads)
{
  // Faulting in fresh megabytes for the coefficients would otherwise rival the time of fitting them on a GPU.
  std::vector<TransformPointer<VDimension>> parts(chain.size());
  const auto                                convert = [&](std::ptrdiff_t n)
  { parts[n] = std::visit([](const auto & step) { return ToStock<VDimension>(step); }, chain[n]); };
  ParallelFor(threads, static_cast<std::ptrdiff_t>(chain.size()), 1, OneByOne(convert));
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
