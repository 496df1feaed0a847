#include "Warping/Losses.h"

#include "Compute/Text.h"
#include "Workflow/Options.h"
#include "clregResample.h"

#include <cmath>
#include <map>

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

std::string
RangeWarning(const Image & source, PixelType type, const std::function<Image()> & exact)
{
  if (type == source.view.type || type == PixelType::Float64)
  {
    return {};
  }
  const std::string name = NameIn(PixelTypes, type);
  const auto        isBeyond = [limits = LimitsOf(type), type](double value)
  {
    return IsInteger(type) ? !(value >= limits.first - 0.5 && value <= limits.second + 0.5)
                           : std::isfinite(value) && std::abs(value) > limits.second;
  };
  if (AnyValue(source, isBeyond))
  {
    const std::size_t clipped = CountValues(exact ? exact() : source, isBeyond);
    return clipped == 0 ? ""
                        : std::to_string(clipped) + " voxels have values that " + name +
                            " cannot hold, and were clipped; choose another --type";
  }
  if (type == PixelType::Float32 && IsInteger(source.view.type) &&
      AnyValue(source, [](double value) { return static_cast<float>(value) != value; }))
  {
    return "float32 cannot hold the image's largest whole numbers exactly, so some were rounded";
  }
  const bool areFractions = IsInteger(type) && !AnyValue(source, [](double value) { return std::abs(value) > 2; }) &&
                            AnyValue(source, [](double value) { return value != std::floor(value); });
  return areFractions ? "the values lie between -2 and 2, and " + name + " keeps no fractions; choose another --type"
                      : "";
}

bool
ReachesItsLimits(const Image & image)
{
  return IsInteger(image.view.type) && AnyValue(image, [limits = LimitsOf(image.view.type)](double value)
                                                { return value == limits.first || value == limits.second; });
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
  const Index &      size = image.view.region.size;
  const Vector       sides{ static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2]) };
  const AffineMap    toMiddle = AffineMap::Translation({ (sides[0] - 1) / 2, (sides[1] - 1) / 2, (sides[2] - 1) / 2 });
  const std::uint8_t one = 1;
  Image              inside = output;
  inside.volumes = 1;
  inside = inside.Blank(PixelType::UInt8);
  Resample(execution, { &one, PixelType::UInt8, {}, image.view.indexToWorld * toMiddle * AffineMap::Scaling(sides) },
           chain, inside.view, { Interpolation::Nearest, true, {} });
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
LooksLikeLabels(const Image & image)
{
  constexpr std::int64_t mostRows = 2000;
  const Index &          size = image.view.region.size;
  std::vector<double>    values;
  const auto             sample = [&](auto pixel)
  {
    // The step is no multiple of a slice's rows, which would visit one edge alone.
    const std::int64_t step = size[1] * size[2] / mostRows + 1;
    for (std::int64_t row = 0; row < size[1] * size[2]; row += step + (step > 1 && step % size[1] == 0 ? 1 : 0))
    {
      const auto * first = HostData<decltype(pixel)>(image.pixels) + row * size[0];
      values.insert(values.end(), first, first + size[0]);
    }
  };
  VisitPixelType(image.view.type, sample);
  std::map<double, std::size_t> counts;
  for (const double value : values)
  {
    if (image.kind != PixelKind::Scalar || value != std::floor(value) || counts.size() > 4096)
    {
      return false;
    }
    ++counts[value];
  }
  const double background =
    std::max_element(counts.begin(), counts.end(), [](const auto & a, const auto & b) { return a.second < b.second; })
      ->first;
  std::array<std::size_t, 3> steps{}; // Of 0, of 1, and larger.
  for (std::size_t n = 1; n < values.size(); ++n)
  {
    steps[static_cast<std::size_t>(std::fmin(std::abs(values[n] - values[n - 1]), 2))] +=
      values[n] != background || values[n - 1] != background ? 1 : 0;
  }
  // A smooth picture is flat in places too, but then it mostly steps by 1.
  const bool areFew = counts.size() <= 8 && values.size() >= 16 * counts.size();
  return counts.size() > 1 &&
         (areFew || (steps[0] > steps[1] + steps[2] && (counts.size() <= 32 || steps[2] > steps[1])));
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
