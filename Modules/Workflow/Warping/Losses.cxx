#include "Warping/Losses.h"

#include "Compute/Text.h"
#include "Workflow/Options.h"
#include "clregSeries.h"

#include <cmath>

namespace clreg
{
namespace
{
template <typename TTest>
std::size_t
CountValues(const Image & image, TTest && test)
{
  const auto count = [&](auto pixel) -> std::size_t
  {
    const auto * first = HostData<decltype(pixel)>(image.pixels);
    return std::count_if(first, first + image.ValueCount(),
                         [&](auto value) { return test(static_cast<double>(value)); });
  };
  return VisitPixelType(image.view.type, count);
}

template <typename TTest>
bool
AnyValue(const Image & image, TTest && test)
{
  const auto any = [&](auto pixel)
  {
    const auto * first = HostData<decltype(pixel)>(image.pixels);
    return std::any_of(first, first + image.ValueCount(), [&](auto value) { return test(static_cast<double>(value)); });
  };
  return VisitPixelType(image.view.type, any);
}

std::pair<double, double>
LimitsOf(PixelType type)
{
  return VisitPixelType(type,
                        [](auto pixel)
                        {
                          return std::pair<double, double>(std::numeric_limits<decltype(pixel)>::lowest(),
                                                           std::numeric_limits<decltype(pixel)>::max());
                        });
}

// Its lowest and highest coordinates.
std::array<Vector, 2>
BoxOf(const Image & image)
{
  std::array box{ image.view.indexToWorld({}), image.view.indexToWorld({}) };
  for (int entry = 0; entry < 9; ++entry)
  {
    const double     step = image.view.indexToWorld.rows[entry / 3][entry % 3];
    const std::array ends{ -0.5 * step, (static_cast<double>(image.view.region.size[entry % 3]) - 0.5) * step };
    box[0][entry / 3] += std::min(ends[0], ends[1]);
    box[1][entry / 3] += std::max(ends[0], ends[1]);
  }
  return box;
}

std::string
ExtentText(const Image & image)
{
  const auto [low, high] = BoxOf(image);
  std::vector<std::string> spans(image.dimension);
  for (int axis = 0; axis < image.dimension; ++axis)
  {
    spans[axis] = "xyz"[axis] + (' ' + Figure(low[axis], 1)) + " to " + Figure(high[axis], 1);
  }
  return Joined(spans, ", ");
}
} // namespace

TypeLosses &
TypeLosses::Add(const Image & source, const std::function<Image()> & exact)
{
  if (m_Type == source.view.type || m_Type == PixelType::Float64)
  {
    return *this;
  }
  const auto isBeyond = [limits = LimitsOf(m_Type), this](double value)
  {
    return IsInteger(m_Type) ? !(value >= limits.first - 0.5 && value <= limits.second + 0.5)
                             : std::isfinite(value) && std::abs(value) > limits.second;
  };
  m_Clipped += AnyValue(source, isBeyond) ? CountValues(exact ? exact() : source, isBeyond) : 0;
  m_AreRounded = m_AreRounded || (m_Type == PixelType::Float32 && IsInteger(source.view.type) &&
                                  AnyValue(source, [](double value) { return static_cast<float>(value) != value; }));
  m_HasLargeValues =
    m_HasLargeValues || !IsInteger(m_Type) || AnyValue(source, [](double value) { return std::abs(value) > 2; });
  m_HasFractions =
    m_HasFractions || (!m_HasLargeValues && AnyValue(source, [](double value) { return value != std::floor(value); }));
  return *this;
}

std::string
TypeLosses::Warning() const
{
  const std::string name = NameIn(PixelTypes, m_Type);
  return m_Clipped > 0 ? std::to_string(m_Clipped) + " voxels have values that " + name +
                           " cannot hold, and were clipped; choose another --type"
         : m_AreRounded ? "float32 cannot hold the image's largest whole numbers exactly, so some were rounded"
         : m_HasFractions && !m_HasLargeValues
           ? "the values lie between -2 and 2, and " + name + " keeps no fractions; choose another --type"
           : "";
}

PixelType
TypeHolding(PixelType type, double lowest, double highest, bool areWhole)
{
  const auto holds = [&](PixelType one)
  { return (areWhole || !IsInteger(one)) && lowest >= LimitsOf(one).first && highest <= LimitsOf(one).second; };
  for (const PixelType one : { type, PixelType::Int16, PixelType::Int32, PixelType::Int64, PixelType::Float32 })
  {
    // Float32 has the digits of 16-bit integers, but not of wider ones.
    if (holds(one) &&
        (one == type || (IsInteger(one) ? IsInteger(type) && BytesOf(one) >= BytesOf(type) : BytesOf(type) <= 2)))
    {
      return one;
    }
  }
  return PixelType::Float64;
}

std::string
EmptyWarning(
  const Execution & execution, const Image & image, const Chain & chain, const Image & output, double outside)
{
  outside = output.view.type == PixelType::Float32 ? static_cast<float>(outside)
            : IsInteger(output.view.type)          ? std::rint(outside)
                                                   : outside;
  const auto isOther = [outside](double value)
  { return value != outside && !(std::isnan(value) && std::isnan(outside)); };
  if (AnyValue(output, isOther))
  {
    return {};
  }
  // One voxel that covers the image shows whether any of the output's lies in it.
  const std::uint8_t one = 1;
  Image              inside = output;
  inside.volumes = 1;
  inside = inside.Blank(PixelType::UInt8);
  Resample(execution, OneVoxelCovering(image.View(), one), chain, inside.view, { Interpolation::Nearest, true, {} });
  if (AnyValue(inside, [](double value) { return value != 0; }))
  {
    return AnyValue(image, isOther)
             ? "the output is empty: every voxel is " + TextOf(outside) + ", although the image has other values"
             : "";
  }
  return "the output is empty: the reference does not overlap the image" +
         std::string(chain.empty() ? "" : " under the transform") + ". In LPS millimetres, the reference spans " +
         ExtentText(output) + ", and the image " + ExtentText(image);
}

std::string
MissedFieldWarning(const Chain & chain, const std::vector<Vector> & points, const Image * grid)
{
  const auto isLinear = [](const auto & step) { return std::holds_alternative<AffineMap>(step); };
  const auto first = std::find_if_not(chain.begin(), chain.end(), isLinear);
  if (first == chain.end())
  {
    return {};
  }
  const auto * spline = std::get_if<Spline>(&*first);
  Image        domain;
  domain.view.region.size = spline != nullptr ? spline->size : std::get<DisplacementField>(*first).vectors.region.size;
  domain.view.indexToWorld =
    LinearPartOf({ chain.begin(), first }).Inverse() *
    (spline != nullptr ? spline->knotToWorld : std::get<DisplacementField>(*first).vectors.BufferToWorld());
  const auto box = BoxOf(domain);
  const auto meets = [&](const std::array<Vector, 2> & other)
  {
    const auto along = [&](int axis) { return other[0][axis] <= box[1][axis] && other[1][axis] >= box[0][axis]; };
    return along(0) && along(1) && along(2);
  };
  const bool isMet = grid != nullptr ? meets(BoxOf(*grid))
                                     : std::any_of(points.begin(), points.end(),
                                                   [&](const Vector & point) {
                                                     return meets({ point, point });
                                                   });
  return isMet ? ""
               : "the transform's deformation lies elsewhere, and moves nothing here. In LPS millimetres, it spans " +
                   ExtentText(domain);
}

bool
LandsOnVoxels(const Image & image, const Chain & chain, const Image & grid)
{
  const auto rows = (image.view.indexToWorld.Inverse() * LinearPartOf(chain) * grid.view.indexToWorld).rows;
  const auto isWhole = [](double value) { return std::abs(value - std::round(value)) < 1e-4; };
  return KnotCountOf(chain) == 0 &&
         std::all_of(rows.begin(), rows.end(),
                     [&](const auto & row) { return std::all_of(row.begin(), row.end(), isWhole); });
}
} // namespace clreg
