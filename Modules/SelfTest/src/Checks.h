#pragma once

#include "Compute/KernelChecks.h"

// Each check is short, and compiles little that the job which calls for it would not.
namespace clreg
{
// Sound drivers differ from the CPU by a small part of these; docs/explanation/guarantees.md has the figures.
inline constexpr double OfRounding = 1e-3;
inline constexpr double OfIterations = 5e-2; ///< Where each step goes on from the rounding errors of the last.

std::vector<KernelCheck>
FilterChecks();

std::vector<KernelCheck>
RegistrationChecks();

std::vector<KernelCheck>
DropInChecks();
} // namespace clreg
