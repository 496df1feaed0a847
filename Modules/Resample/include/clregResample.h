#ifndef clregResample_h
#define clregResample_h

#include "clregBackend.h"
#include "clregChain.h"
#include "clregImageView.h"
#include "clregPixelValue.h"

namespace clreg
{
enum class Interpolation
{
  Nearest,
  Linear
};

inline std::ostream &
operator<<(std::ostream & stream, Interpolation interpolation)
{
  return stream << (interpolation == Interpolation::Nearest ? "nearest" : "linear");
}

struct ResampleSettings
{
  Interpolation interpolation = Interpolation::Linear;
  bool          rounds = true; ///< Integer output is rounded to nearest, or else truncated. Both saturate.
  PixelValue    outside;       ///< In the output's type.

  /** Where the views are pieces of larger images, this gives every piece the same precision. */
  std::int64_t longestWholeAxis = 0;
};

/** No axis may be longer, and no slice may have more voxels. */
inline constexpr std::int64_t MostResampledSliceVoxels = std::int64_t{ 1 } << 30U;

/** Fills `output` with `input`'s values where `chain` takes the output's points. */
BackendReport
Resample(const Execution &        execution,
         const ImageView &        input,
         const Chain &            chain,
         const OutputView &       output,
         const ResampleSettings & settings);
} // namespace clreg

#endif
