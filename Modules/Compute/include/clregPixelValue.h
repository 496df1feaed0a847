// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregPixelValue_h
#define clregPixelValue_h

#include "clregImageView.h"

#include <cmath>
#include <cstring>
#include <limits>

namespace clreg
{
/** Truncates towards zero within an integer type's range, where NaN gives 0. */
template <typename TPixel, typename Real>
inline TPixel
Saturate(Real value)
{
  if constexpr (std::is_floating_point_v<TPixel>)
  {
    return static_cast<TPixel>(value);
  }
  else
  {
    // The largest integer may round up as a Real, so it is never converted back.
    constexpr auto low = static_cast<Real>(std::numeric_limits<TPixel>::min());
    constexpr auto high = static_cast<Real>(std::numeric_limits<TPixel>::max());
    const Real     within = value > low && value < high ? value : 0;
    const TPixel   upper = value >= high ? std::numeric_limits<TPixel>::max() : static_cast<TPixel>(within);
    return value <= low ? std::numeric_limits<TPixel>::min() : upper;
  }
}

/** One pixel of a type that is known elsewhere. Unlike a double, it holds every 64-bit label. */
class PixelValue
{
public:
  template <typename TPixel>
  static PixelValue
  Of(TPixel pixel)
  {
    PixelValue value;
    std::memcpy(&value.m_Bits, &pixel, sizeof(pixel));
    return value;
  }

  static PixelValue
  Nearest(double number, PixelType type)
  {
    return VisitPixelType(type, [=](auto pixel)
                          { return Of(Saturate<decltype(pixel)>(IsInteger(type) ? std::rint(number) : number)); });
  }

  template <typename TPixel>
  TPixel
  As() const
  {
    TPixel pixel;
    std::memcpy(&pixel, &m_Bits, sizeof(pixel));
    return pixel;
  }

private:
  std::uint64_t m_Bits = 0;
};
} // namespace clreg

#endif
