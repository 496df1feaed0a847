// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregMorphology_h
#define clregMorphology_h

#include "clregBackend.h"
#include "clregPixelValue.h"

#include <vector>

namespace clreg
{
/** A flat structuring element, as runs of offsets along x. */
class Element
{
public:
  struct Run
  {
    Index        start;
    std::int64_t length;
  };

  /** The offsets whose physical length is at most `radius`. An axis with a spacing of 0 is left out. */
  static Element
  Ball(double radius, const Vector & spacing);

  /** In order, x fastest. */
  void
  Add(const Index & offset);

  const std::vector<Run> &
  Runs() const
  {
    return m_Runs;
  }

  Region
  Bounds() const;

  bool
  IsBox() const;

  /** All that an element which is not empty reads for an output. */
  Region
  RegionUnder(const Region & output) const;

private:
  std::vector<Run> m_Runs;
};

struct MorphologySettings
{
  Element    element;
  bool       erodes = false;
  PixelValue boundary; ///< What lies outside the input, in its type.
};

/** Each output is the highest, or lowest, of the scalar input at its index plus the element's offsets. NaN is ignored.
 */
BackendReport
ApplyElement(const Execution &          execution,
             const ImageView &          input,
             const OutputView &         output,
             const MorphologySettings & settings);
} // namespace clreg

#endif
