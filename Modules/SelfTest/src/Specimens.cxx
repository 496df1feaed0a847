#include "Specimens.h"

#include "clregFields.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clreg
{
namespace
{
constexpr Region SpecimenRegion{ { 0, 0, 0 }, { 21, 18, 16 } };

AffineMap
SpecimenGrid()
{
  return AffineMap::Translation({ -10, -8.5, -7.5 });
}

float
BrightnessAt(const Vector & point)
{
  const auto [x, y, z] = point;
  const double within = 1 / (1 + std::exp(8 * (std::hypot(x / 9, y / 7.5, z / 6.5) - 1)));
  const double waves = std::sin(0.9 * x + 0.3 * y) + std::sin(0.8 * y - 0.4 * z + 1) + std::sin(0.7 * z + 0.2 * x + 2);
  return static_cast<float>(within * (100 + 25 * waves) + 3 * waves + 10);
}
} // namespace

Vector
SpecimenPoint(std::size_t voxel)
{
  Vector index{};
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    index[axis] = static_cast<double>(voxel % SpecimenRegion.size[axis]);
    voxel /= SpecimenRegion.size[axis];
  }
  return SpecimenGrid()(index);
}

FloatImage
Specimen(const AffineMap & map)
{
  FloatImage image{ SpecimenRegion, SpecimenGrid(), {} };
  for (std::size_t n = 0; n < SpecimenRegion.Count(); ++n)
  {
    image.pixels.push_back(BrightnessAt(map(SpecimenPoint(n))));
  }
  return image;
}

AffineMap
SpecimenMove()
{
  return { { { { 0.99, -0.06, 0.04, 0.8 }, { 0.06, 1.02, -0.05, -0.6 }, { -0.04, 0.05, 0.98, 0.7 } } } };
}

Spline
SpecimenBend()
{
  Spline     spline{ AffineMap::Translation({ -21, -18, -18 }) * AffineMap::Scaling({ 6, 6, 6 }), { 8, 7, 7 }, {} };
  const auto coefficients = std::make_shared<std::vector<double>>(3 * spline.KnotCount());
  std::generate(coefficients->begin(), coefficients->end(), [n = 0]() mutable { return 1.5 * std::sin(0.77 * ++n); });
  spline.coefficients = { coefficients, coefficients->data() };
  return spline;
}

Canvas::Canvas(int components)
  : values(SpecimenRegion.Count() * components)
  , m_Components(components)
{
}

OutputView
Canvas::Out()
{
  return { values.data(), PixelType::Float32, SpecimenRegion, SpecimenGrid(), m_Components };
}

ImageView
Canvas::In() const
{
  return { values.data(), PixelType::Float32, SpecimenRegion, SpecimenGrid(), m_Components };
}

Values
Balanced(const std::vector<Values> & parts)
{
  Values all;
  for (const Values & part : parts)
  {
    const double length = std::sqrt(std::inner_product(part.begin(), part.end(), part.begin(), 0.0));
    for (const float value : part)
    {
      all.push_back(static_cast<float>(value / length));
    }
    // As an angle, it is as long as the rest at any scale.
    all.push_back(static_cast<float>(std::cos(std::log(length))));
    all.push_back(static_cast<float>(std::sin(std::log(length))));
  }
  return all;
}

Values
MovesOf(const Chain & chain)
{
  Canvas field(3);
  ChainToField({ Backend::CPU, 1, {}, {} }, chain, field.Out(), {});
  return field.values;
}
} // namespace clreg
