// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregSegment_h
#define clregSegment_h

#include "clregGroup.h"

// Segmentation by atlases; see docs/reference/segmentation.md.
namespace clreg
{
struct SegmentSettings
{
  Quality                     quality = Quality::Default;
  bool                        weighsVotes = true; ///< Or else each atlas has one vote, at its own place.
  std::function<void(double)> onProgress{};
};

struct SegmentReport : GroupReport
{
  std::map<double, std::size_t> voxels; ///< Of each label that the usable atlases have, but 0.
};

/** Registers each atlas to the image, and fuses their labels. `placeFor` gets the lowest and highest label, and says
 * where the result goes, on the image's grid. */
SegmentReport
SegmentByAtlases(const std::vector<Execution> &                    devices,
                 const RegistrationImage &                         image,
                 const ImageGroup &                                atlases,
                 const ImageGroup &                                labels,
                 const SegmentSettings &                           settings,
                 const std::function<OutputView(double, double)> & placeFor);
} // namespace clreg

#endif
