#include "Metric/SelfSimilarity.h"

#include "Metric/GlobalMoments.h"
#include "SelfSimilarityMath.h"
#include "SelfSimilarityProgram.h"

#include <array>

namespace clreg
{
namespace
{
constexpr std::array KernelNames{ "SquareDifferences", "BlurX",   "BlurY",        "BlurZ",
                                  "Describe",          "Compare", "ToNeighbours", "FromNeighbours" };

struct PassArrays
{
  const float * fixed;
  const float * input;
  const float * extra;
  float *       output;
};

// Voxels side by side whose neighbours lie at the same offsets.
template <int VPass>
CLREG_VECTORIZED void
RunAlongRow(const PassArrays arrays, const Extent size, int row, int firstX, std::ptrdiff_t count)
{
  const Neighbourhood  around = NeighbourhoodOf(size, firstX, row % size.y, row / size.y);
  const std::ptrdiff_t first = std::ptrdiff_t{ row } * size.x + firstX;
  const std::ptrdiff_t plane = CountOf(size);
  CLREG_SIMD
  for (std::ptrdiff_t n = first; n < first + count; ++n)
  {
    SelfSimilarityPass(VPass, arrays.fixed + n, arrays.input + n, arrays.extra + n, &around, plane, arrays.output + n);
  }
}
} // namespace

template <int VPass>
void
SelfSimilarity::Run(const Buffer & input, const Buffer & extra, const Buffer & output) const
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ SelfSimilarityProgram, KernelNames[VPass] }, OverItems(m_Size), m_Fixed, input, extra, m_Size,
                      output);
    return;
  }
  const auto runRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    for (int plane = 0; plane < PlanesOfPass(VPass); ++plane)
    {
      const std::ptrdiff_t first = plane * CountOf(m_Size);
      const PassArrays arrays{ HostData(m_Fixed), HostData(input) + first, HostData(extra), HostData(output) + first };
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        RunAlongRow<VPass>(arrays, m_Size, row, 0, 1);
        RunAlongRow<VPass>(arrays, m_Size, row, 1, m_Size.x - 2);
        RunAlongRow<VPass>(arrays, m_Size, row, m_Size.x - 1, 1);
      }
    }
  };
  m_Executor.ParallelForRows(m_Size, runRows);
}

void
SelfSimilarity::Blur() const
{
  Run<CLREG_BLUR_X>(m_Planes, m_Fixed, m_Blurred);
  Run<CLREG_BLUR_Y>(m_Blurred, m_Fixed, m_Planes);
  Run<CLREG_BLUR_Z>(m_Planes, m_Fixed, m_Blurred);
}

SelfSimilarity::SelfSimilarity(const Executor & executor, Buffer fixed, Extent size)
  : m_Executor(executor)
  , m_Fixed(std::move(fixed))
  , m_Size(size)
  , m_Described(executor.Allocate(CLREG_PAIRS * CountOf(size)))
  , m_Planes(executor.Allocate((CLREG_PAIRS + 1) * CountOf(size)))
  , m_Blurred(executor.Allocate(CLREG_PAIRS * CountOf(size)))
{
  Run<CLREG_SQUARE_DIFFERENCES>(m_Fixed, m_Fixed, m_Planes);
  Blur();
  Run<CLREG_DESCRIBE>(m_Blurred, m_Fixed, m_Described);
}

void
SelfSimilarity::Compare(const Buffer & warped) const
{
  Run<CLREG_SQUARE_DIFFERENCES>(m_Fixed, warped, m_Planes);
  Blur();
  Run<CLREG_COMPARE>(m_Blurred, m_Described, m_Planes);
}

void
SelfSimilarity::Differentiate(const Buffer & warped)
{
  Compare(warped);
  Blur();
  Run<CLREG_TO_NEIGHBOURS>(m_Blurred, warped, m_Planes);
  Run<CLREG_FROM_NEIGHBOURS>(m_Planes, m_Fixed, warped);
}

double
SelfSimilarity::Value(const Buffer & warped)
{
  Compare(warped);
  const std::size_t bytes = CountOf(m_Size) * sizeof(float);
  m_Executor.Copy(m_Blurred, 0, m_Planes, bytes, CLREG_PAIRS * bytes);
  return MeanOfTerms(m_Executor, m_Blurred, m_Fixed, m_Size);
}
} // namespace clreg
