#ifndef itkCLImageViews_h
#define itkCLImageViews_h

#include "clregImageView.h"
#include "itkImage.h"

#include <optional>

namespace clreg
{
/** Whether the core can work on the image's buffer as it is. */
template <typename TImage>
inline constexpr bool IsSupportedImage =
  IsSupportedPixel<typename TImage::PixelType> && (TImage::ImageDimension == 2 || TImage::ImageDimension == 3) &&
  std::is_base_of_v<itk::Image<typename TImage::PixelType, TImage::ImageDimension>, TImage>;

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

/** An ImageView of a const image's buffered region, or an OutputView of a writable one's. */
template <typename TImage>
auto
ViewOf(TImage & image)
{
  std::conditional_t<std::is_const_v<TImage>, ImageView, OutputView> view;
  view.pixels = image.GetBufferPointer();
  view.type = PixelTypeOf<typename TImage::PixelType>();
  view.indexToWorld = IndexToWorldOf<TImage::ImageDimension>(image);
  for (unsigned int axis = 0; axis < TImage::ImageDimension; ++axis)
  {
    view.region.start[axis] =
      image.GetBufferedRegion().GetIndex(axis) - image.GetLargestPossibleRegion().GetIndex(axis);
    view.region.size[axis] = static_cast<std::int64_t>(image.GetBufferedRegion().GetSize(axis));
  }
  return view;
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
