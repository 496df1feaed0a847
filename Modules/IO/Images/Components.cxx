#include "Images/Components.h"

#include "IO/Axes.h"

#include <algorithm>

namespace clreg
{
namespace
{
template <typename TValue>
void
Turn(const Image & from, const AffineMap & map, TValue * to)
{
  const int       count = from.view.components;
  const int       dimension = count == 6 ? 3 : 2;
  const AffineMap transposed = map.Transposed();
  const TValue *  values = HostData<TValue>(from.pixels);
  for (std::size_t n = 0; n < from.ValueCount(); n += count)
  {
    if (from.kind == PixelKind::Tensor)
    {
      PutTensor(map * TensorIn(values + n, dimension) * transposed, dimension, to + n);
      continue;
    }
    Vector vector{};
    std::copy_n(values + n, count, vector.begin());
    vector = map(vector);
    std::transform(vector.begin(), vector.begin() + count, to + n, [](double x) { return static_cast<TValue>(x); });
  }
}
} // namespace

void
Transpose(const void * table, std::size_t rows, std::size_t columns, PixelType type, void * transposed)
{
  const auto copy = [&](auto pixel)
  {
    const auto * from = static_cast<const decltype(pixel) *>(table);
    auto *       to = static_cast<decltype(pixel) *>(transposed);
    // The shorter side is inside, so that the long one is walked once.
    const bool isWide = columns > rows;
    for (std::size_t outer = 0; outer < std::max(rows, columns); ++outer)
    {
      for (std::size_t inner = 0; inner < std::min(rows, columns); ++inner)
      {
        const std::size_t row = isWide ? inner : outer;
        const std::size_t column = isWide ? outer : inner;
        to[column * rows + row] = from[row * columns + column];
      }
    }
  };
  VisitPixelType(type, copy);
}

void
SwapBytes(void * values, std::size_t count, PixelType type)
{
  const std::size_t size = BytesOf(type);
  for (char * value = static_cast<char *>(values); size > 1 && count > 0; --count, value += size)
  {
    std::reverse(value, value + size);
  }
}

void
SwapComponents(const Image & image, int first, int second)
{
  const std::size_t size = BytesOf(image.view.type);
  for (std::size_t n = 0; n < image.ValueCount(); n += image.view.components)
  {
    char * voxel = HostData<char>(image.pixels) + n * size;
    std::swap_ranges(voxel + first * size, voxel + (first + 1) * size, voxel + second * size);
  }
}

Image
InOtherAxes(const Image & image, const AffineMap & map)
{
  const Image from = IsInteger(image.view.type) ? image.As(PixelType::Float32) : image;
  Image       to = from.Blank(from.view.type, from.kind, from.view.components);
  to.meaning = image.meaning;
  from.view.type == PixelType::Float32 ? Turn(from, map.WithoutOffset(), HostData<float>(to.pixels))
                                       : Turn(from, map.WithoutOffset(), HostData<double>(to.pixels));
  return to;
}
} // namespace clreg
