// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregStructures_h
#define clregStructures_h

#include "clregBackend.h"
#include "clregChain.h"

#include <string>
#include <vector>

// Labelled regions that may overlap. They are run-length encoded, so each takes memory as its surface does.
namespace clreg
{
/** Voxels side by side in one row, by their offsets in the grid. */
struct VoxelRun
{
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/** In the order of their voxels. Two in one row do not touch. */
using Runs = std::vector<VoxelRun>;

struct Structure
{
  double      label = 0;
  std::string name{}; ///< A label map gives none.
  Runs        runs{};

  /** Its name, or else its label. */
  std::string
  Title() const;
};

inline constexpr std::size_t MostStructures = 1'000'000;

/** Structures on one grid. */
struct Structures
{
  std::string            name{}; ///< For errors.
  Index                  size{ 1, 1, 1 };
  AffineMap              indexToWorld{};
  std::vector<Structure> all{};
};

/** One for each value other than 0 and NaN, from the lowest. Throws an InputError that starts with `name` unless the
 * image is scalar, and has at most MostStructures of those. */
Structures
StructuresOf(const ImageView & labels, const std::string & name);

/** Each voxel of the other grid joins the structures of the nearest voxel to where the chain takes it. */
Structures
Warped(const Execution &  execution,
       const Structures & moving,
       const Chain &      chain,
       const Index &      size,
       const AffineMap &  indexToWorld);

/** How a structure of the fixed image compares with its partner, once that is warped onto the same grid. */
struct StructureFigures
{
  double      label = 0;
  std::string name{};
  double      dice = 0;
  double      volumeRatio = 0; ///< The partner's over its own.

  /** In millimetres between the centres of surface voxels, both directions pooled. NaN if the partner misses the grid.
   */
  double meanSurfaceDistance = 0;
  double hd95 = 0;

  std::array<double, 2> jacobian{}; ///< The lowest and highest determinant in it.
};
} // namespace clreg

#endif
