#pragma once

#include "clregPlan.h"

namespace clreg
{
inline bool
IsLinear(const Stage & stage)
{
  return stage.model != TransformKind::BSpline;
}
} // namespace clreg
