#ifndef clregRealPairs_h
#define clregRealPairs_h

#include "IO/ImageFile.h"
#include "clregRegistration.h"

#include <optional>

// Pairs with a ground truth, and the ways in which real images come damaged. For tests and benchmarks.
namespace clreg::testing
{
struct Side
{
  clreg::Image                image; ///< Floats.
  std::optional<clreg::Image> labels{};
  std::vector<Vector>         points{}; ///< Scored in place of the labels, if there are any.

  Vector
  Centre() const;

  /** The geometric mean, in millimetres. */
  double
  Spacing() const;
};

struct RealPair
{
  Side fixed, moving;
};

/** From fixed.* and moving.*, with their *_points.txt or *_seg.nii.gz. */
RealPair
ReadRealPair(const std::filesystem::path & folder);

Side
ReadSide(const std::string & image, const std::string & labels = {});

/** To voxels of about this many millimetres. */
Side
Shrunk(const Side & side, double spacing);

/** The same voxels, with a header that puts them where `move` takes them. */
Side
Relocated(Side side, const AffineMap & move);

/** Each value through `change`, which also gets its place. */
Side
Repainted(Side side, const std::function<double(double, const Vector &)> & change);

/** Some slices along an axis. The points are kept. */
Side
Slab(Side side, int axis, int first, int count);

/** With so many voxels of 0 on every side. */
Side
Padded(Side side, int voxels);

/** Bent by waves about as long as the image, whose height is this share of its breadth. Its truth is bent too. */
Side
Bent(Side side, double share);

/** Times a smooth field from 0.5 to 1.5. */
Side
Shaded(const Side & side);

/** With a ball at 100 times the usual value of tissue. */
Side
WithHotSpot(const Side & side, const Vector & centre, double radius);

/** The mean landmark error in millimetres, or else the mean Dice. */
double
ScoreOf(const Execution & execution, const RealPair & pair, const Chain & transform);

/** By central differences over the whole fixed grid. */
std::size_t
FoldedVoxels(const Execution & execution, const clreg::Image & fixed, const Chain & transform);

RegistrationResult
Registered(const Execution & execution, const RealPair & pair, RegistrationSettings settings = {});
} // namespace clreg::testing

#endif
