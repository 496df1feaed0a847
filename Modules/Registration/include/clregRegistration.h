// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregRegistration_h
#define clregRegistration_h

#include "clregPlan.h"
#include "clregResample.h"
#include "clregStructures.h"

#include <exception>
#include <functional>
#include <optional>

namespace clreg
{
enum class Quality
{
  Fast,
  Default,
  Best
};

inline std::ostream &
operator<<(std::ostream & stream, Quality quality)
{
  return stream << std::array{ "fast", "default", "best" }.at(static_cast<std::size_t>(quality));
}

/** One side of a registration. */
struct RegistrationImage
{
  ImageView                image;
  std::optional<ImageView> mask; ///< On any grid. Voxels other than 0 count.
  std::string              name; ///< For errors.
  std::string              maskName;
};

/** One more pair, in the same two spaces, on any grids. The first pair's masks hold for it too. Each of a colour's
 * values is a channel of its own, with a share of the weight. */
struct Channel
{
  RegistrationImage fixed;
  RegistrationImage moving;
  double            weight = 1; ///< Where the first pair has 1.
  Metric            metric = Metric::Auto;
};

/** What a fit heeds beside its two images. All of it lies in host memory; see docs/reference/guidance.md. */
struct Guidance
{
  std::vector<Channel>             channels{};
  std::vector<Vector>              fixedPoints{};
  std::vector<Vector>              movingPoints{};
  std::optional<Structures>        fixedLabels{};
  std::optional<Structures>        movingLabels{};
  std::optional<RegistrationImage> rigidMask{}; ///< Each label is a region of the fixed image that stays rigid.
  std::optional<int>               axis{};      ///< The only voxel axis of the fixed image to deform along.

  bool
  HasGuides() const
  {
    return !fixedPoints.empty() || fixedLabels;
  }
};

struct IterationReport
{
  std::string stage;                               ///< The name of a TransformKind.
  int         shrink = 1;                          ///< The level's spacing over the finest.
  int         iteration = 0;                       ///< Counted over the whole registration, from 1.
  double      metric = 0;                          ///< Higher is better.
  Metric      measure = Metric::MutualInformation; ///< Which metric that is.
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

  Metric                metric = Metric::Auto;
  Quality               quality = Quality::Default;
  double                smoothness = 1;       ///< A factor on the deformation's penalty.
  std::optional<double> gridSpacing{};        ///< Of the finest control points, in millimetres.
  bool                  keepsHistory = false; ///< Waits for the device at every fifth iteration.
  Plan                  plan{};               ///< Its stages, if any, run in place of `transform`.
  Guidance              guidance{};
  bool                  keepsReverse = false; ///< Fills the report's `reverse`.
};

/** Of one level of a stage, or of the work before or after the stages. */
struct StageTime
{
  std::string           name;
  double                seconds = 0;
  int                   iterations = 0; ///< Of all of a level's links, in the forward direction.
  std::optional<double> cost{};         ///< A level's, at its last iteration: minus the weighted sum of its terms.
};

enum class Verdict
{
  Good,     ///< No sign of failure was found.
  Doubtful, ///< Look at the result before you use it.
  Failed    ///< The images are not aligned.
};

inline const char *
NameOf(Verdict verdict)
{
  return std::array{ "good", "doubtful", "failed" }.at(static_cast<std::size_t>(verdict));
}

inline std::ostream &
operator<<(std::ostream & stream, Verdict verdict)
{
  return stream << NameOf(verdict);
}

struct RegistrationReport
{
  BackendReport backend;
  std::string   start;                ///< The name of a StartKind, or "search".
  double        similarityBefore = 0; ///< Mutual information in nats, under the initial transform or the identity.
  double        similarityAfter = 0;
  double        outside = 0; ///< What the warped image has beyond the moving one, before rounding.
  std::vector<StageTime> stages;

  Metric metric = Metric::MutualInformation; ///< Of the last stage.
  double overlap = 0;                        ///< The share of the smaller image that lies in the other.
  double edgeAlignment = 0;                  ///< After the linear stages: 0 by chance, 1 where all edges are parallel.
  double edgeSharpness = 0;                  ///< The share of that alignment which a small shift loses.
  double contrastAgreement = 0; ///< 1 where edges are always brighter on the same side in both, and -1 where never.

  /** By the deformation alone, at the 1st and 99th percentile. */
  std::array<double, 2>        volumeChange{ 1, 1 };
  std::vector<std::string>     warnings; ///< Signs of failure.
  std::vector<IterationReport> history;
  Plan                         plan{}; ///< That ran, with every choice made.

  Verdict                  verdict = Verdict::Good;
  std::vector<std::string> reasons{}; ///< Those of the warnings that make the verdict worse than good.
  std::vector<std::string> choices{}; ///< What was dropped or ignored, and why.

  /** The transform from moving to fixed points that was fitted beside the coarser levels of a deformation. Empty if
   * none was. It is no exact inverse, and where it misses the way home the images hold the deformation loosely. */
  Chain reverse{};

  /** Adds a warning that leaves the verdict no better than `atBest`. */
  void
  Doubt(const std::string & reason, Verdict atBest = Verdict::Doubtful)
  {
    verdict = verdict > atBest ? verdict : atBest;
    reasons.push_back(reason);
    warnings.push_back(reason);
  }
};

struct RegistrationResult
{
  Chain              transform; ///< From fixed to moving points.
  RegistrationReport report;
};

/** Counting a rim of one voxel around the image. */
inline constexpr double MostRegisteredVoxels = 1.1e9;

/** Whether Register would look for a device under Auto, given the fixed image's size. */
bool
RegistrationWantsDevice(std::size_t fixedVoxels, TransformKind transform);

/** What a registration puts beyond this scalar image: air for CT, a slide's glass, or else its darkest values. */
double
BackgroundOf(const Execution & execution, const ImageView & image);

/** Also fills `warped`, on whatever grid it has. */
RegistrationResult
Register(const Execution &            execution,
         const RegistrationImage &    fixed,
         const RegistrationImage &    moving,
         const RegistrationSettings & settings,
         const OutputView &           warped);

/** Register's arguments. */
struct RegistrationTask
{
  RegistrationImage    fixed;
  RegistrationImage    moving;
  RegistrationSettings settings;
  OutputView           warped;
};

struct RegistrationOutcome
{
  RegistrationResult result;
  std::exception_ptr error{}; ///< The InputError or DeviceError that Register would have thrown.
};

/** Registers many pairs at once. Each gets the backend and the bits that it would alone, and a bad one fails alone. On
 * a GPU they share launches, as many at a time as its memory holds. Their callbacks may come on any thread, and one
 * that throws ends the whole batch. */
std::vector<RegistrationOutcome>
RegisterBatch(const Execution & execution, const std::vector<RegistrationTask> & tasks);
} // namespace clreg

#endif
