#ifndef clregRegistration_h
#define clregRegistration_h

#include "clregResample.h"

#include <functional>
#include <optional>

namespace clreg
{
/** Each includes those before it. */
enum class TransformKind
{
  Rigid,
  Affine,
  BSpline
};

inline std::ostream &
operator<<(std::ostream & stream, TransformKind kind)
{
  return stream << std::array{ "rigid", "affine", "bspline" }.at(static_cast<std::size_t>(kind));
}

/** One side of a registration. */
struct RegistrationImage
{
  ImageView                image;
  std::optional<ImageView> mask; ///< On any grid. Voxels other than 0 count.
  std::string              name; ///< For errors.
  std::string              maskName;
};

struct IterationReport
{
  std::string stage;         ///< "rigid", "affine" or "bspline".
  int         shrink = 1;    ///< The level's spacing over the finest.
  int         iteration = 0; ///< Counted over the whole registration, from 1.
  double      metric =
    0; ///< Mutual information in nats or, for "bspline", mean squared local correlation. Higher is better.
};

struct RegistrationSettings
{
  int                  dimension = 3;
  TransformKind        transform = TransformKind::BSpline;
  std::optional<Chain> initial; ///< From fixed to moving points. Replaces the choice among starts.

  Interpolation         interpolation = Interpolation::Linear; ///< Of the warped image.
  std::optional<double> outside;                               ///< Unless given, the moving image's background.

  /** Gets the share of the work that is done. To abort, either callback throws. */
  std::function<void(double)> onProgress;

  /** Makes the host wait for the device at each iteration. */
  std::function<void(const IterationReport &)> onIteration;
};

struct StageTime
{
  std::string name;
  double      seconds = 0;
};

struct RegistrationReport
{
  BackendReport backend;
  std::string   start;                ///< "headers", "centres", "centroids", "axes" or "initial".
  double        similarityBefore = 0; ///< Mutual information in nats, under the initial transform or the identity.
  double        similarityAfter = 0;
  double        outside = 0; ///< What the warped image has beyond the moving one, before rounding.
  std::vector<StageTime> stages;
};

struct RegistrationResult
{
  Chain              transform; ///< From fixed to moving points.
  RegistrationReport report;
};

/** Counting a rim of one voxel around the image. */
inline constexpr double MostRegisteredVoxels = 1e9;

/** Whether Register would look for a device under Auto, given the fixed image's size. */
bool
RegistrationWantsDevice(std::size_t fixedVoxels, TransformKind transform);

/** Also fills `warped`, on whatever grid it has. */
RegistrationResult
Register(const Execution &            execution,
         const RegistrationImage &    fixed,
         const RegistrationImage &    moving,
         const RegistrationSettings & settings,
         const OutputView &           warped);
} // namespace clreg

#endif
