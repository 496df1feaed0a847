#ifndef clregPasses_h
#define clregPasses_h

#include "clregMorphology.h"

namespace clreg
{
/** An element as a few passes, each the best of a few taps. They work on slots of one buffer, each the size of the
 * region under the element; the first slot starts as the padded input. The last pass writes the output. */
struct Passes
{
  struct Pass
  {
    int   firstTap;
    int   endTap;
    int   slot;
    Index size;
  };

  Region                    padded;
  int                       slots = 1;
  std::vector<std::int64_t> taps; ///< Offsets in the buffer.
  std::vector<Pass>         passes;
};

Passes
PassesOf(const Element & element, const Region & output);
} // namespace clreg

#endif
