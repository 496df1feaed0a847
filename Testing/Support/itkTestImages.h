#ifndef itkTestImages_h
#define itkTestImages_h

#include "BackendTest.h"
#include "Oracles.h"
#include "Shapes.h"
#include "itkAffineTransform.h"
#include "itkBSplineTransform.h"
#include "itkCLImageViews.h"
#include "itkCLTransformChain.h"
#include "itkResampleImageFilter.h"

#include <numeric>

namespace clreg::testing
{
template <unsigned int VDimension>
using StockTransform = itk::Transform<double, VDimension, VDimension>;

template <typename TImage>
auto
PixelsOf(const itk::SmartPointer<TImage> & image)
{
  return std::vector(image->GetBufferPointer(),
                     image->GetBufferPointer() + image->GetBufferedRegion().GetNumberOfPixels());
}

/** An image whose voxel at world position p is `valueAt(p)`. */
template <typename TImage, typename TFunction>
typename TImage::Pointer
Paint(Extent size, const AffineMap & indexToWorld, TFunction && valueAt)
{
  typename TImage::SizeType      imageSize;
  typename TImage::SpacingType   spacing;
  typename TImage::PointType     origin;
  typename TImage::DirectionType direction;
  for (unsigned int axis = 0; axis < TImage::ImageDimension; ++axis)
  {
    imageSize[axis] = IndexOf(size)[axis];
    spacing[axis] = indexToWorld.Scales()[axis];
    origin[axis] = indexToWorld.rows[axis][3];
    for (unsigned int row = 0; row < TImage::ImageDimension; ++row)
    {
      direction(row, axis) = indexToWorld.rows[row][axis] / spacing[axis];
    }
  }
  auto image = TImage::New();
  image->SetRegions(imageSize);
  image->SetSpacing(spacing);
  image->SetOrigin(origin);
  image->SetDirection(direction);
  image->Allocate();
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    image->GetBufferPointer()[n] = static_cast<typename TImage::PixelType>(valueAt(indexToWorld(IndexAt(size, n))));
  }
  return image;
}

template <unsigned int VDimension>
auto
ToComposite(const Chain & chain)
{
  auto composite = itk::CompositeTransform<double, VDimension>::New();
  AssignChain(chain, *composite, 1);
  return composite;
}

template <unsigned int VDimension>
Vector
Mapped(const StockTransform<VDimension> & transform, const Vector & point)
{
  const auto mapped = transform.TransformPoint(itk::Point<double, VDimension>(point.data()));
  Vector     result{};
  std::copy(mapped.begin(), mapped.end(), result.begin());
  return result;
}

/** How many voxels of a large image may map so near the input's border that float and double disagree on the side. */
inline constexpr int BorderVoxels = 3;

inline int
CountDifferences(const std::vector<float> & a, const std::vector<float> & b, double tolerance)
{
  EXPECT_EQ(a.size(), b.size());
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(),
                            [=](float u, float v) { return std::abs(u - v) <= tolerance ? 0 : 1; });
}

/** Prints a figure, so that a run's log holds it. */
inline double
Measured(const std::string & what, double figure)
{
  std::cout << "Measured " << what << ": " << figure << '\n';
  return figure;
}

/** Stock ITK's resampling, in floats. */
template <unsigned int VDimension>
typename itk::Image<float, VDimension>::Pointer
StockResample(const itk::Image<float, VDimension> * image,
              const itk::ImageBase<VDimension> *    grid,
              const StockTransform<VDimension> *    transform,
              double                                outside,
              bool                                  isNearest = false);

/** Voxels where the determinant of central differences through stock ITK is not positive. */
template <unsigned int VDimension>
int
CountFolds(const StockTransform<VDimension> & transform, const itk::ImageBase<VDimension> & grid);

/** Through stock ITK's reader. Colours become luminance. */
template <unsigned int VDimension>
typename itk::Image<float, VDimension>::Pointer
ReadFloats(const std::string & path);

template <unsigned int VDimension>
void
WriteFloats(const itk::Image<float, VDimension> * image, const std::string & path);

template <unsigned int VDimension>
typename StockTransform<VDimension>::ConstPointer
ReadStockTransform(const std::string & path);

void
WriteStockTransform(const itk::Object * transform, const std::string & path);

/** A file of Debian's insighttoolkit5-examples or mricron-data, or one in CLREG_EXAMPLE_DATA. Empty if missing. */
std::string
ExampleImage(const std::string & name);
} // namespace clreg::testing

// Compiled once for all tests.
extern template class itk::BSplineTransform<double, 3, 3>;
extern template class itk::BSplineInterpolationWeightFunction<double, 3, 3>;
extern template class itk::ResampleImageFilter<itk::Image<float, 2>, itk::Image<float, 2>>;
extern template class itk::ResampleImageFilter<itk::Image<float, 3>, itk::Image<float, 3>>;

#endif
