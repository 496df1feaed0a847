// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregArithmetic_h
#define clregArithmetic_h

#include "clregBackend.h"
#include "clregMask.h"

#include <vector>

namespace clreg
{
/** ArithmeticMath.h relies on the order. */
enum class Operation
{
  Subtract,     ///< pixel - value
  SubtractFrom, ///< value - pixel
  Add,
  Multiply,
  Divide ///< pixel / value
};

std::ostream &
operator<<(std::ostream & stream, Operation operation);

inline constexpr int MostArithmeticChannels = 4;

struct ArithmeticSettings
{
  Operation           operation = Operation::Subtract;
  std::vector<double> values; ///< One for each channel.
};

/** Throws an InputError unless the settings suit an image with this many channels. */
void
CheckArithmetic(const ArithmeticSettings & settings, int channels);

/** Integer output is rounded to nearest, with ties to even, and saturates; NaN gives 0. Outside the mask, the input is
 * only converted. The views may share their pixels. */
BackendReport
Calculate(Execution                  execution,
          const ImageView &          input,
          const Mask &               mask,
          const OutputView &         output,
          const ArithmeticSettings & settings);
} // namespace clreg

#endif
