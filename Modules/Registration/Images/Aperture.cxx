#include "Images/Aperture.h"

#include "SampleMath.h"
#include "Voxel.h"

#include <Eigen/Dense>

namespace clreg
{
namespace
{
constexpr double RimWidth = 0.8;         // On each side of a plane or a circle, in voxels.
constexpr double Ovalness = 0.02;        // Of a circle, whose pixels may not be quite square.
constexpr double LeastRegularRim = 0.85; // The share of it that those must hold,
constexpr double LeastPieceOfRim = 0.1;  // and each of them.

constexpr double LeastSurround = 0.05; // Of the image. Less pulls too little to be worth a mask, which slows every fit.

using RimPoints = std::vector<Eigen::Vector3d>;

Eigen::Vector3d
PlaceOfVoxel(Extent size, int n)
{
  return Eigen::Vector3i(n % size.x, n / size.x % size.y, n / size.x / size.y).cast<double>();
}

// What lies between content along every axis, so that dark regions inside stay. Also lists where the content begins.
std::vector<float>
EnclosedVoxels(const Thinned & image, float blank, float tolerance, std::vector<int> & rim)
{
  const Extent       size = image.grid.size;
  const auto         count = static_cast<int>(image.values.size());
  std::vector<float> enclosed(count, 1);
  const auto         walkIn = [&](int n, int step, int length)
  {
    int walked = 0;
    for (; walked < length && !(std::abs(image.values[n] - blank) > tolerance); ++walked, n += step)
    {
      enclosed[n] = 0;
    }
    rim.insert(rim.end(), walked > 0 && walked < length ? 1 : 0, n);
  };
  for (int axis = 0; axis < 3; ++axis)
  {
    const int stride = StrideAlong(size, axis);
    const int length = AlongAxis(size, axis);
    for (int line = 0; length > 1 && line < count / length; ++line)
    {
      const int first = line % stride + line / stride * stride * length;
      walkIn(first, stride, length);
      walkIn(first + (length - 1) * stride, -stride, length);
    }
  }
  return enclosed;
}

std::vector<float>
Eroded(std::vector<float> inside, Extent size)
{
  for (int axis = 0; axis < 3; ++axis)
  {
    const std::vector<float> before = inside;
    const int                stride = StrideAlong(size, axis);
    for (int n = 0; n < static_cast<int>(inside.size()); ++n)
    {
      if (n / stride % AlongAxis(size, axis) > 0)
      {
        inside[n] *= before[n - stride];
        inside[n - stride] *= before[n];
      }
    }
  }
  return inside;
}

/** The points p at which |p - centre| is `radius`, across one axis; or, if that is 0, at which (p - centre) . normal
 * is. */
struct Surface
{
  Eigen::Vector3d centre;
  Eigen::Vector3d normal; // Of a circle, 0 along its axis and 1 across it.
  double          radius = 0;
  double          width = RimWidth;

  bool
  Holds(const Eigen::Vector3d & point) const
  {
    return std::abs(radius > 0 ? (point - centre).cwiseProduct(normal).norm() - radius : (point - centre).dot(normal)) <
           width;
  }
};

Surface
PlaneThrough(const std::array<Eigen::Vector3d, 3> & points, bool isFlat)
{
  const Eigen::Vector3d across = isFlat ? Eigen::Vector3d(0, 0, 1) : Eigen::Vector3d(points[2] - points[0]);
  const Eigen::Vector3d normal = (points[1] - points[0]).cross(across);
  return { points[0], normal / normal.norm() }; // Points on one line give NaN, which holds nothing.
}

Surface
CircleThrough(const std::array<Eigen::Vector3d, 3> & points, int axis, int width)
{
  const Eigen::Vector3d across = Eigen::Vector3d::Ones() - Eigen::Vector3d::Unit(axis);
  const Eigen::Vector3d a = (points[1] - points[0]).cwiseProduct(across);
  const Eigen::Vector3d b = (points[2] - points[0]).cwiseProduct(across);
  const Eigen::Vector3d toCentre =
    (a.squaredNorm() * b - b.squaredNorm() * a).cross(a.cross(b)) / (2 * a.cross(b).squaredNorm());
  return { points[0] + toCentre, across, toCentre.norm(), std::max(RimWidth, Ovalness * width / 2) };
}

// By RANSAC, piece by piece. A circle must be about as wide as the image, or it is an object.
bool
IsRegular(RimPoints rim, Extent size)
{
  constexpr int trials = 96;
  const bool    isFlat = size.z == 1;
  const auto    whole = static_cast<double>(rim.size());
  Unsigned      draws = 0;
  const auto    any = [&] { return rim[static_cast<std::size_t>(Jitter(draws++) * static_cast<float>(rim.size()))]; };
  bool          hasCircle = false;
  for (int pieces = 0; static_cast<double>(rim.size()) > (1 - LeastRegularRim) * whole; ++pieces)
  {
    Surface        best;
    std::ptrdiff_t most = 0;
    for (int trial = 0; trial < 2 * trials; ++trial)
    {
      const std::array points{ any(), any(), any() };
      const int        axis = isFlat ? 2 : trial % 3;
      const int        width = std::min(AlongAxis(size, (axis + 1) % 3), AlongAxis(size, (axis + 2) % 3));
      const Surface    next = trial < trials ? PlaneThrough(points, isFlat) : CircleThrough(points, axis, width);
      const bool isAllowed = trial < trials || (!hasCircle && next.radius > 0.4 * width && next.radius < 2 * width);
      const auto held =
        isAllowed ? std::count_if(rim.begin(), rim.end(), [&](const auto & point) { return next.Holds(point); }) : 0;
      best = held > most ? next : best;
      most = std::max(most, held);
    }
    hasCircle = hasCircle || best.radius > 0;
    if (static_cast<double>(most) < LeastPieceOfRim * whole || pieces >= (hasCircle ? 3 : isFlat ? 4 : 6))
    {
      return false;
    }
    rim.erase(std::remove_if(rim.begin(), rim.end(), [&](const auto & point) { return best.Holds(point); }), rim.end());
  }
  return true;
}

// An aperture cuts through whatever is there. A shape of one value is an object, as in a phantom.
bool
CutsThroughContent(const Thinned & image, const std::vector<float> & inside, float tolerance)
{
  const std::vector<float> deeper = Eroded(inside, image.grid.size);
  std::vector<float>       values;
  for (std::size_t n = 0; n < inside.size(); ++n)
  {
    values.insert(values.end(), inside[n] > deeper[n] && std::isfinite(image.values[n]) ? 1 : 0, image.values[n]);
  }
  std::sort(values.begin(), values.end());
  return !values.empty() && values[values.size() * 9 / 10] - values[values.size() / 10] > 2 * tolerance;
}
} // namespace

std::vector<float>
ApertureOf(const Thinned & image, float blank, float tolerance)
{
  constexpr std::size_t    judgedPoints = 160;
  const Extent             size = image.grid.size;
  std::vector<int>         rim;
  const std::vector<float> enclosed = EnclosedVoxels(image, blank, tolerance, rim);
  const auto               blanks = static_cast<double>(std::count(enclosed.begin(), enclosed.end(), 0.0F));
  if (rim.size() < judgedPoints || blanks < LeastSurround * static_cast<double>(enclosed.size()))
  {
    return {};
  }
  RimPoints points;
  for (Unsigned n = 0; n < judgedPoints; ++n)
  {
    points.push_back(PlaceOfVoxel(size, rim[static_cast<std::size_t>(Jitter(~n) * static_cast<float>(rim.size()))]));
  }
  if (!IsRegular(points, size))
  {
    return {};
  }
  const std::vector<float> inside = Eroded(enclosed, size);
  return CutsThroughContent(image, inside, tolerance) ? inside : std::vector<float>();
}
} // namespace clreg
