// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregGroup_h
#define clregGroup_h

#include "clregRegistration.h"

// What a series, a template and a set of atlases have in common.
namespace clreg
{
/** In host memory. */
struct HeldImage
{
  ImageView                   view;
  std::shared_ptr<const void> owner{}; ///< Empty if the pixels outlive the work anyway.
};

/** Scalar images that are asked for when they are needed, so that they need not all fit in memory. */
struct ImageGroup
{
  int                      dimension = 3;
  std::vector<std::string> names; ///< One for each image, for messages.

  /** Called from one thread at a time. An InputError fails that member alone, but in a series. */
  std::function<HeldImage(std::size_t)> read;
};

/** What became of one image of a group. */
struct GroupMember
{
  Chain                    transform{}; ///< From the reference's points to this image's. Empty if it could not be used.
  Verdict                  verdict = Verdict::Good;
  std::vector<std::string> reasons{};
  double                   correlation = 0; ///< With what it was aligned to.

  bool
  IsUsable() const
  {
    return verdict != Verdict::Failed;
  }
};

struct GroupReport
{
  BackendReport            backend;
  std::vector<GroupMember> members;
};

inline constexpr std::size_t MostGroupMembers = 32767;
} // namespace clreg

#endif
