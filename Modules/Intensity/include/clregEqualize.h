// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregEqualize_h
#define clregEqualize_h

#include "clregBackend.h"
#include "clregMask.h"

namespace clreg
{
inline constexpr std::size_t MostEqualizedBins = 65536;
inline constexpr std::size_t MostTileBins = 4096;

struct EqualizeSettings
{
  /** Over the range of the pixels that count. By default, one for each value of an integer image that spans up to
   * 65536, or else 4096; adaptive equalisation has up to 256. */
  std::optional<std::size_t> bins;

  /** By default an 8- or 16-bit type's range, 0 to 65535 for wider integers, and 0 to 1 for floats. */
  std::optional<std::array<double, 2>> outputRange;

  bool   isAdaptive = false;
  Index  tiles{ 8, 8, 8 }; ///< An axis with fewer voxels has one for each.
  double clipLimit = 3;    ///< Times a tile's mean count.
};

/** The views are scalar, with the same region. The mask limits what is counted, not what is changed. */
BackendReport
Equalize(const Execution &        execution,
         const ImageView &        input,
         const Mask &             mask,
         const OutputView &       output,
         const EqualizeSettings & settings);
} // namespace clreg

#endif
