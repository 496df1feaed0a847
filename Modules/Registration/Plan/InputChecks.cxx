#include "Plan/InputChecks.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
namespace
{
void
CheckView(const ImageView & view, const std::string & name)
{
  double voxels = 1;
  for (const std::int64_t size : view.region.size)
  {
    voxels *= static_cast<double>(size > 1 ? size + 2 : size);
  }
  if (voxels == 0)
  {
    throw InputError(name + " has no voxels");
  }
  if (voxels > MostRegisteredVoxels)
  {
    throw InputError(name + " is " + SizeText(view.region.size) + ", beyond the limit of a thousand million voxels");
  }
  if (!view.indexToWorld.IsInvertible())
  {
    throw InputError(name + " has a zero or non-finite spacing, origin or direction");
  }
}

void
Check(const RegistrationImage & input)
{
  CheckView(input.image, input.name);
  if (input.mask)
  {
    CheckView(*input.mask, input.maskName);
  }
}

void
Check(const StagePlan & plan)
{
  const auto isSound = [&plan](const LevelPlan & level)
  {
    return IsPositive(level.spacing) && (plan.transform != TransformKind::BSpline ||
                                         std::all_of(level.knotSpacing.begin(), level.knotSpacing.end(), IsPositive));
  };
  if (plan.levels.empty() || plan.levels.size() > MostLevels ||
      !std::all_of(plan.levels.begin(), plan.levels.end(), isSound))
  {
    throw InputError(plan.name + ": a stage needs 1 to 16 levels, whose spacings are finite and above 0");
  }
  if (plan.metric == Metric::Auto || plan.bins < FewestBins || plan.bins > MostBins || !IsPositive(plan.smoothness))
  {
    throw InputError(plan.name + ": a stage needs a metric other than auto, 8 to 32 bins and a smoothness above 0");
  }
}

void
Check(const RegistrationSettings & settings)
{
  if (!(settings.smoothness >= 0 && settings.smoothness <= 1e6))
  {
    throw InputError("the smoothness must be from 0 to a million");
  }
  if (!IsPositive(settings.gridSpacing.value_or(1)))
  {
    throw InputError("the grid spacing must be finite and above 0");
  }
  if (settings.stages.size() > MostStages)
  {
    throw InputError("there are more than 16 stages");
  }
  for (const StagePlan & plan : settings.stages)
  {
    Check(plan);
  }
}
} // namespace

void
CheckInputs(const RegistrationImage & fixed, const RegistrationImage & moving, const RegistrationSettings & settings)
{
  Check(fixed);
  Check(moving);
  Check(settings);
  CheckPlan(settings.plan);
}
} // namespace clreg
