#pragma once

#include "clregRegistration.h"

#include <cmath>

namespace clreg
{
inline constexpr std::size_t MostLevels = 16;
inline constexpr std::size_t MostStages = 16;

inline bool
IsPositive(double value)
{
  return value > 0 && std::isfinite(value);
}

/** Throws an InputError for whatever can be refused without looking at the pixels. */
void
CheckInputs(const RegistrationImage & fixed, const RegistrationImage & moving, const RegistrationSettings & settings);
} // namespace clreg
