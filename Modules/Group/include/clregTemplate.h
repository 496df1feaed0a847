// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregTemplate_h
#define clregTemplate_h

#include "clregGroup.h"

// The mean shape and appearance of a group; see docs/reference/templates.md.
namespace clreg
{
/** A float image that owns its pixels. */
struct FloatImage
{
  Region             region;
  AffineMap          indexToWorld;
  std::vector<float> pixels{};

  ImageView
  View() const
  {
    return { pixels.data(), PixelType::Float32, region, indexToWorld };
  }

  /** Makes room for the pixels. */
  OutputView
  Output()
  {
    pixels.resize(region.Count());
    return { pixels.data(), PixelType::Float32, region, indexToWorld };
  }
};

/** All that the next round needs. */
struct TemplateState
{
  int                                   rounds = 0; ///< That are done. The first is linear.
  FloatImage                            image{};
  std::vector<std::optional<AffineMap>> starts{}; ///< For each member, unless it failed.
};

struct TemplateSettings
{
  TransformKind                              transform = TransformKind::BSpline;
  int                                        rounds = 4;
  std::function<void(double)>                onProgress{};
  std::function<void(const TemplateState &)> onRound{}; ///< After each but the last.
};

/** Goes on from `state`, which ends with the template. The devices share the images. */
GroupReport
BuildTemplate(const std::vector<Execution> & devices,
              const ImageGroup &             images,
              const TemplateSettings &       settings,
              TemplateState &                state);
} // namespace clreg

#endif
