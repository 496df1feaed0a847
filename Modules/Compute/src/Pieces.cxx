#include "Compute/Pieces.h"

#include "Compute/HostMemory.h"
#include "Compute/ImageJob.h"
#include "Compute/System.h"

namespace clreg
{
namespace
{
// Smaller pieces would be nearly all overhead, and the CPU does better.
constexpr std::size_t FewestVoxels = 64;
constexpr std::size_t MostPieces = 65536;

int
LongestAxis(Index size, int wholeAxis)
{
  if (wholeAxis != NoAxis)
  {
    size[wholeAxis] = 0;
  }
  return 2 - static_cast<int>(std::max_element(size.rbegin(), size.rend()) - size.rbegin());
}
} // namespace

void
ForEachPiece(const Region & region, const std::function<void(const Region &)> & work, int wholeAxis)
{
  const std::size_t   fewestVoxels = std::max(FewestVoxels, region.Count() / MostPieces);
  std::size_t         tooManyVoxels = SIZE_MAX;
  std::vector<Region> waiting{ region };
  while (!waiting.empty())
  {
    Region piece = waiting.back();
    waiting.pop_back();
    const int axis = LongestAxis(piece.size, wholeAxis);
    if (piece.Count() <= fewestVoxels || piece.size[axis] == 1)
    {
      work(piece);
    }
    else if (piece.Count() >= tooManyVoxels || !Fits([&] { work(piece); }))
    {
      tooManyVoxels = std::min(tooManyVoxels, piece.Count());
      Region upper = piece;
      piece.size[axis] /= 2;
      upper.start[axis] += piece.size[axis];
      upper.size[axis] -= piece.size[axis];
      waiting.insert(waiting.end(), { upper, piece });
    }
  }
}

Assembly::Assembly(const Executor & executor, const OutputView & output)
  : m_Executor(executor)
  , m_Output(output)
  , m_Whole{ output.resident != nullptr ? HostPool().Take(output.Bytes())
                                        : executor.OnHost().Borrow(output.pixels, output.Bytes()),
             output.type, output.region, output.components }
{
  PreferHugePages(m_Whole.pixels.get(), output.Bytes());
}

void
Assembly::Add(const PixelBuffer & piece) const
{
  const Executor    host = m_Executor.OnHost();
  const PixelBuffer arrived = AllocatePixels(host, piece.type, piece.region, piece.components);
  m_Executor.Read(arrived.pixels.get(), piece.pixels, 0, piece.region.Count() * piece.components * BytesOf(piece.type));
  CopyComponent(host, AsScalars(arrived), 0, AsScalars(m_Whole), 0);
}

void
Assembly::Publish() const
{
  if (m_Output.resident == nullptr)
  {
    return;
  }
  *m_Output.resident = m_Executor.OnHost().Keep(m_Whole.pixels);
  if (m_Output.pixels != nullptr)
  {
    m_Output.resident->CopyTo(m_Output.pixels, m_Output.Bytes(), m_Executor.Threads());
  }
}

void
ProduceInPieces(const Executor & executor, const OutputView & output, const Filler & fill, int wholeAxis)
{
  const Assembly assembly(executor, output);
  ForEachPiece(
    output.region,
    [&](const Region & region)
    {
      const PixelBuffer piece = AllocatePixels(executor, output.type, region, output.components);
      fill(piece);
      assembly.Add(piece);
    },
    wholeAxis);
  assembly.Publish();
}

void
ProduceWithinMemory(const Executor & executor, const OutputView & output, const Filler & fill)
{
  if (!Fits([&] { Produce(executor, output, fill); }))
  {
    ProduceInPieces(executor, output, fill);
  }
}
} // namespace clreg
