#pragma once

#include "Compute/Pixels.h"
#include "clregErrors.h"

// Work that is too large for a device's memory is done in pieces, and put together on the host.
namespace clreg
{
/** Runs `work`. Returns false if the device's memory was too small for it. */
template <typename TWork>
bool
Fits(TWork && work)
{
  try
  {
    work();
    return true;
  }
  catch (const MemoryError &)
  {
    return false;
  }
}

inline constexpr int NoAxis = -1;

/** Covers `region` with pieces, halving those for which `work` throws a MemoryError, but never across `wholeAxis`. */
void
ForEachPiece(const Region & region, const std::function<void(const Region &)> & work, int wholeAxis = NoAxis);

/** An output whose pieces arrive one by one. */
class Assembly
{
public:
  Assembly(const Executor & executor, const OutputView & output);

  void
  Add(const PixelBuffer & piece) const;

  /** After the last piece. A resident output stays in host memory. */
  void
  Publish() const;

private:
  const Executor &   m_Executor;
  const OutputView & m_Output;
  PixelBuffer        m_Whole;
};

using Filler = std::function<void(const PixelBuffer &)>;

/** Like Produce. `fill` fetches what the region of each piece needs. */
void
ProduceInPieces(const Executor & executor, const OutputView & output, const Filler & fill, int wholeAxis = NoAxis);

/** Whole if that fits, or else in pieces. */
void
ProduceWithinMemory(const Executor & executor, const OutputView & output, const Filler & fill);
} // namespace clreg
