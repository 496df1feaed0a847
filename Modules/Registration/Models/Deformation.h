#pragma once

#include "Transform/PackedChain.h"

namespace clreg
{
/** What has been fitted so far, from fixed to moving points. */
struct Deformation
{
  PackedChain settled;  ///< The links, latest first, then the caller's initial steps, then one map.
  AffineMap   linear{}; ///< Follows them, and is what a linear stage moves.

  PackedChain
  Whole() const
  {
    PackedChain whole = settled;
    whole.steps.back() = linear * std::get<AffineMap>(whole.steps.back());
    return whole;
  }

  void
  Settle()
  {
    *this = { Whole() };
  }
};
} // namespace clreg
