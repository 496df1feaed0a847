#include "Morphology.h"

#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Volume.h"
#include "MorphologyProgram.h"
#include "clregErrors.h"

#include <map>

namespace clreg
{
namespace
{
constexpr int RowsPerItem = 4; // RUN in Morphology.cl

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

  Passes(const Element & element, const Region & output)
    : padded(element.RegionUnder(output))
    , m_Strides{ 1, padded.size[0], padded.size[0] * padded.size[1] }
  {
    constexpr std::size_t fewTaps = 9;
    const Region          bounds = element.Bounds();
    element.IsBox() && bounds.Count() > fewTaps ? PlanBox(bounds.size) : PlanRuns(element, output.size);
  }

  Region                    padded;
  int                       slots = 1;
  std::vector<std::int64_t> taps; ///< Offsets in the buffer.
  std::vector<Pass>         passes;

private:
  // A box grows along one axis after another, fourfold in each pass.
  void
  PlanBox(const Index & lengths)
  {
    Index size = padded.size;
    int   slot = 0;
    for (int axis = 2; axis >= 0; --axis)
    {
      for (std::int64_t covered = 1; covered < lengths[axis]; covered *= 4)
      {
        const std::int64_t length = std::min(4 * covered, lengths[axis]);
        Cover(slot, 0, axis, length, covered);
        size[axis] -= length - covered;
        slot = 1 - slot;
        EndPass(slot, size);
      }
    }
    slots = passes.size() > 1 ? 2 : 1;
  }

  // Any run is covered by two stretches of a power of two, so a slot holds the best of each such stretch.
  void
  PlanRuns(const Element & element, const Index & outputSize)
  {
    std::map<std::int64_t, int> slotOfStretch{ { 1, 0 } };
    for (const Element::Run & run : element.Runs())
    {
      slotOfStretch.emplace(StretchFor(run), 0);
    }
    for (auto shorter = slotOfStretch.begin(), longer = std::next(shorter); longer != slotOfStretch.end();
         shorter = longer++)
    {
      longer = slotOfStretch.emplace(std::min(longer->first, 8 * shorter->first), 0).first;
      longer->second = slots++;
      Index size = padded.size;
      size[0] -= longer->first - 1;
      Cover(shorter->second, 0, 0, longer->first, shorter->first);
      EndPass(longer->second, size);
    }
    const Index corner = element.Bounds().start;
    for (const Element::Run & run : element.Runs())
    {
      const std::int64_t offset = run.start[0] - corner[0] + (run.start[1] - corner[1]) * m_Strides[1] +
                                  (run.start[2] - corner[2]) * m_Strides[2];
      Cover(slotOfStretch.at(StretchFor(run)), offset, 0, run.length, StretchFor(run));
    }
    EndPass(0, outputSize);
  }

  static std::int64_t
  StretchFor(const Element::Run & run)
  {
    std::int64_t stretch = 1;
    while (run.length > 3 && 2 * stretch <= run.length)
    {
      stretch *= 2;
    }
    return stretch;
  }

  void
  Cover(int slot, std::int64_t offset, int axis, std::int64_t length, std::int64_t stretch)
  {
    for (std::int64_t start = 0; start < length; start += stretch)
    {
      taps.push_back(slot * static_cast<std::int64_t>(padded.Count()) + offset +
                     std::min(start, length - stretch) * m_Strides[axis]);
    }
  }

  void
  EndPass(int slot, const Index & size)
  {
    passes.push_back({ passes.empty() ? 0 : passes.back().endTap, static_cast<int>(taps.size()), slot, size });
  }

  Index m_Strides;
};

Kernel
KernelFor(const char * name, PixelType type, bool erodes)
{
  return { MorphologyProgram, name, TypeOptions("PIXEL", type) + (erodes ? " -DERODES" : "") };
}

std::ptrdiff_t
RowOffset(Extent buffer, Extent size, std::ptrdiff_t row)
{
  return (row / size.y * buffer.y + row % size.y) * buffer.x;
}

template <typename T>
void
Pad(const Executor &           executor,
    const PixelBuffer &        input,
    const Region &             padded,
    const MorphologySettings & settings,
    const Buffer &             output)
{
  const Index & start = input.region.start;
  const Extent  corner =
    ExtentOf({ padded.start[0] - start[0], padded.start[1] - start[1], padded.start[2] - start[2] });
  const Extent inputSize = ExtentOf(input.region.size);
  const Extent size = ExtentOf(padded.size);
  const auto   boundary = settings.boundary.As<T>();
  if (executor.OnDevice())
  {
    executor.Launch(KernelFor("Pad", input.type, settings.erodes), OverItems(size), input.pixels, inputSize, corner,
                    boundary, output, size);
    return;
  }
  const int  left = std::clamp(-corner.x, 0, size.x);
  const int  right = std::clamp(inputSize.x - corner.x, left, size.x);
  const auto padRows = OneByOne(
    [&](std::ptrdiff_t row)
    {
      const std::ptrdiff_t y = row % size.y + corner.y;
      const std::ptrdiff_t z = row / size.y + corner.z;
      T *                  target = HostData<T>(output) + row * size.x;
      std::fill_n(target, size.x, boundary);
      if (y >= 0 && y < inputSize.y && z >= 0 && z < inputSize.z && left < right)
      {
        std::copy_n(HostData<T>(input.pixels) + ((z * inputSize.y + y) * inputSize.x + corner.x + left), right - left,
                    target + left);
      }
    });
  executor.ParallelForRows(size, padRows);
}

// Four taps at a time; the last may repeat.
template <typename T, typename TBeats>
CLREG_VECTORIZED void
BestOfRow(const T * input, const std::int64_t * taps, int count, int width, T * output)
{
  using Limits = std::numeric_limits<T>;
  const T high = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T low = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  std::fill_n(output, width, TBeats()(high, low) ? low : high);
  const auto better = [](T value, T best) { return TBeats()(value, best) ? value : best; };
  for (int tap = 0; tap < count; tap += 4)
  {
    const T * a = input + taps[tap];
    const T * b = input + taps[std::min(tap + 1, count - 1)];
    const T * c = input + taps[std::min(tap + 2, count - 1)];
    const T * d = input + taps[std::min(tap + 3, count - 1)];
    CLREG_SIMD
    for (int x = 0; x < width; ++x)
    {
      output[x] = better(d[x], better(c[x], better(b[x], better(a[x], output[x]))));
    }
  }
}

template <typename T>
void
Apply(const Executor &           executor,
      const PixelBuffer &        input,
      const PixelBuffer &        output,
      const MorphologySettings & settings)
{
  const Passes plan(settings.element, output.region);
  const Extent padded = ExtentOf(plan.padded.size);
  const Buffer taps = executor.Upload(plan.taps);
  const Buffer slots = executor.Allocate<T>(plan.slots * plan.padded.Count());
  Pad<T>(executor, input, plan.padded, settings, slots);
  for (const Passes::Pass & pass : plan.passes)
  {
    const bool     isLast = &pass == &plan.passes.back();
    const Extent   size = ExtentOf(pass.size);
    const Buffer & target = isLast ? output.pixels : slots;
    const Extent   targetSize = isLast ? size : padded;
    const Offset   targetOffset = isLast ? 0 : pass.slot * CountOf(padded);
    if (executor.OnDevice())
    {
      executor.Launch(KernelFor("BestOfTaps", input.type, settings.erodes),
                      OverItems(size.x, DivideUp(size.y, RowsPerItem), size.z)
                        .EachReading(std::size_t{ RowsPerItem } * (pass.endTap - pass.firstTap)),
                      slots, padded, taps, pass.firstTap, pass.endTap, target, targetOffset, targetSize, size);
      continue;
    }
    const auto bestOfRow = settings.erodes ? BestOfRow<T, std::less<>> : BestOfRow<T, std::greater<>>;
    const auto passRows = OneByOne(
      [&](std::ptrdiff_t row)
      {
        bestOfRow(HostData<T>(slots) + RowOffset(padded, size, row), plan.taps.data() + pass.firstTap,
                  pass.endTap - pass.firstTap, size.x,
                  HostData<T>(target) + targetOffset + RowOffset(targetSize, size, row));
      });
    executor.ParallelForRows(size, passRows);
  }
}
} // namespace

void
ApplyElement(const Executor &           executor,
             const PixelBuffer &        input,
             const PixelBuffer &        output,
             const MorphologySettings & settings)
{
  VisitPixelType(input.type, [&](auto pixel) { Apply<decltype(pixel)>(executor, input, output, settings); });
}

BackendReport
ApplyElement(const Execution &          execution,
             const ImageView &          input,
             const OutputView &         output,
             const MorphologySettings & settings)
{
  if (settings.element.Runs().empty())
  {
    throw InputError("the structuring element is empty");
  }
  CheckGrid({ {}, settings.element.RegionUnder(output.region).size }, {}, "the image with its structuring element");
  const auto taps = static_cast<double>(Passes(settings.element, output.region).taps.size());
  Workload   workload = WorkloadOver(input, (5e-10 + 1e-11 * taps) * static_cast<double>(BytesOf(input.type)));
  workload.transferBytes += TransferBytesOf(output);
  workload.needsDoubles |= output.type == PixelType::Float64;
  const auto job = [&](const Executor & executor)
  {
    const auto fill = [&](const PixelBuffer & result)
    {
      const Region      read = Around(settings.element.RegionUnder(result.region), {}, input.region);
      const PixelBuffer pixels = FetchAtLeast(executor, input, read);
      const PixelBuffer best = result.type == input.type ? result : AllocatePixels(executor, input.type, result.region);
      ApplyElement(executor, pixels, best, settings);
      if (result.type != input.type)
      {
        CopyComponent(executor, best, 0, result, 0);
      }
    };
    ProduceWithinMemory(executor, output, fill);
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
