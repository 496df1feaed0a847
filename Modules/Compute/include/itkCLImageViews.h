// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLImageViews_h
#define itkCLImageViews_h

#include "clregImageView.h"
#include "itkImage.h"
#include "itkVectorImage.h"

#include <algorithm>
#include <optional>

namespace clreg
{
template <typename TValue, unsigned int VLength>
TValue
ComponentLike(const itk::FixedArray<TValue, VLength> *);
template <typename TValue>
TValue
ComponentLike(const itk::VariableLengthVector<TValue> *);
template <typename TValue, typename = std::enable_if_t<std::is_arithmetic_v<TValue>>>
TValue
ComponentLike(const TValue *);
std::nullptr_t
ComponentLike(...);

/** Of a scalar, vector, colour or variable-length pixel. */
template <typename TImage>
using ComponentTypeOf = decltype(ComponentLike(std::declval<const typename TImage::PixelType *>()));

/** Whether the core can work on the image's buffer as it is: up to three axes of pixels that are rows of numbers. */
template <typename TImage>
inline constexpr bool                          HasPlainPixels =
  IsSupportedPixel<ComponentTypeOf<TImage>> && TImage::ImageDimension <= 3 &&
  (std::is_base_of_v<itk::VectorImage<ComponentTypeOf<TImage>, TImage::ImageDimension>, TImage> ||
   (std::is_base_of_v<itk::Image<typename TImage::PixelType, TImage::ImageDimension>, TImage> &&
    !std::is_same_v<typename TImage::PixelType, itk::VariableLengthVector<ComponentTypeOf<TImage>>>));

template <typename TImage>
inline constexpr bool HasScalarPixels = HasPlainPixels<TImage> && std::is_arithmetic_v<typename TImage::PixelType>;

template <typename TImage>
inline constexpr bool HasRealPixels = HasPlainPixels<TImage> && std::is_floating_point_v<ComponentTypeOf<TImage>>;

template <typename TInput, typename TOutput>
inline constexpr bool       ArePlainImages =
  HasPlainPixels<TInput> && HasPlainPixels<TOutput> && TInput::ImageDimension == TOutput::ImageDimension;

inline constexpr const char * NotPlainImages =
  "the images do not have the same 1 to 3 dimensions, or pixels that are rows of numbers";

/** Scalar, and 2-D or 3-D. */
template <typename TImage>
inline constexpr bool IsSupportedImage = HasScalarPixels<TImage> && TImage::ImageDimension >= 2;

/** Index 0 is the first voxel of the largest possible region, which keeps indices small and the same in every piece. */
template <unsigned int VDimension>
AffineMap
IndexToWorldOf(const itk::ImageBase<VDimension> & image)
{
  itk::Point<double, VDimension> first;
  image.TransformIndexToPhysicalPoint(image.GetLargestPossibleRegion().GetIndex(), first);
  AffineMap map;
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    for (unsigned int column = 0; column < VDimension; ++column)
    {
      map.rows[row][column] = image.GetDirection()(row, column) * image.GetSpacing()[column];
    }
    map.rows[row][3] = first[row];
  }
  return map;
}

template <typename TPoint>
Vector
VectorOf(const TPoint & point)
{
  Vector vector{};
  std::copy_n(point.begin(), std::min<std::size_t>(TPoint::Dimension, 3), vector.begin());
  return vector;
}

template <unsigned int VDimension>
Region
RegionOf(const itk::ImageBase<VDimension> & image, const itk::ImageRegion<VDimension> & part)
{
  Region region;
  for (unsigned int axis = 0; axis < VDimension; ++axis)
  {
    region.start[axis] = part.GetIndex(axis) - image.GetLargestPossibleRegion().GetIndex(axis);
    region.size[axis] = static_cast<std::int64_t>(part.GetSize(axis));
  }
  return region;
}

template <unsigned int VDimension>
std::int64_t
LongestAxisOf(const itk::ImageBase<VDimension> & image)
{
  const auto size = image.GetLargestPossibleRegion().GetSize();
  return static_cast<std::int64_t>(*std::max_element(size.begin(), size.end()));
}

/** A view of the buffered region that has no pixels. */
template <unsigned int VDimension>
ImageView
GridOf(const itk::ImageBase<VDimension> & image)
{
  return { nullptr, PixelType::Float32, RegionOf(image, image.GetBufferedRegion()), IndexToWorldOf(image) };
}

/** A view of the largest possible region that has no pixels. */
template <unsigned int VDimension>
ImageView
WholeGridOf(const itk::ImageBase<VDimension> & image)
{
  return { nullptr, PixelType::Float32, RegionOf(image, image.GetLargestPossibleRegion()), IndexToWorldOf(image),
           static_cast<int>(image.GetNumberOfComponentsPerPixel()) };
}

/** For an image whose first index is 0. */
template <unsigned int VDimension>
void
PlaceOnGrid(itk::ImageBase<VDimension> & image, const AffineMap & indexToWorld)
{
  const Vector                                       spacing = indexToWorld.Scales();
  typename itk::ImageBase<VDimension>::DirectionType direction;
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    std::transform(spacing.begin(), spacing.begin() + VDimension, indexToWorld.rows[row].begin(), direction[row],
                   [](double length, double entry) { return entry / length; });
  }
  image.SetSpacing(spacing.data());
  image.SetOrigin(indexToWorld({}).data());
  image.SetDirection(direction);
}

/** Turns the core's errors into ITK's. */
template <typename TWork>
auto
WithITKErrors(TWork && work)
{
  try
  {
    return work();
  }
  catch (const std::runtime_error & error)
  {
    itkGenericExceptionMacro(<< error.what());
  }
}

/** An ImageView of a const image's buffered region, or an OutputView of a writable one's. */
template <typename TImage>
auto
ViewOf(TImage & image)
{
  using Component = ComponentTypeOf<TImage>;
  constexpr std::size_t pixelBytes = sizeof(typename TImage::InternalPixelType);
  constexpr std::size_t fixedLength = pixelBytes / sizeof(Component);
  const ImageView       grid = GridOf<TImage::ImageDimension>(image);
  return std::conditional_t<std::is_const_v<TImage>, ImageView, OutputView>{
    image.GetBufferPointer(), PixelTypeOf<Component>(), grid.region, grid.indexToWorld,
    static_cast<int>(fixedLength > 1 ? fixedLength : image.GetNumberOfComponentsPerPixel())
  };
}

/** Why the core cannot make the output's requested region from the input. Empty if it can. */
template <unsigned int VDimension>
std::string
RefusalOfImages(const ImageView & input, const itk::ImageBase<VDimension> & output, std::size_t mostVoxels = SIZE_MAX)
{
  const Region region = RegionOf(output, output.GetRequestedRegion());
  if (input.region.Count() == 0 || region.Count() == 0 || input.components == 0)
  {
    return "a region is empty";
  }
  if (!input.indexToWorld.IsInvertible() || !IndexToWorldOf(output).IsInvertible())
  {
    return "a grid is nearly singular or not finite";
  }
  const auto isTooWide = [](const Region & of) {
    return std::max({ of.size[0] * of.size[1], of.End(0), of.End(1), of.End(2) }) > MostSliceVoxels;
  };
  return input.region.Count() > mostVoxels || isTooWide(input.region) || isTooWide(region) ? "an image is too large"
                                                                                           : "";
}

template <typename... TPixels, unsigned int VDimension>
std::optional<ImageView>
ViewOfAny(const itk::ImageBase<VDimension> * image)
{
  std::optional<ImageView> view;
  const auto               tryAs = [&view](const auto * typed) { view = typed != nullptr ? ViewOf(*typed) : view; };
  (tryAs(dynamic_cast<const itk::Image<TPixels, VDimension> *>(image)), ...);
  return view;
}

/** Nothing unless the image is an itk::Image of scalars. */
template <unsigned int VDimension>
std::optional<ImageView>
ViewOfAnyScalar(const itk::ImageBase<VDimension> * image)
{
  return ViewOfAny<unsigned char, signed char, char, unsigned short, short, unsigned int, int, unsigned long, long,
                   unsigned long long, long long, float, double>(image);
}
} // namespace clreg

#endif
