#include "Compute/Pixels.h"

#include "Compute/HostMemory.h"
#include "Compute/System.h"
#include "Compute/Volume.h"
#include "CopyPixelsProgram.h"
#include "Device.h"
#include "clregPixelValue.h"

namespace clreg
{
namespace
{
/** Where one component of a box of voxels lies in a buffer, as Layout in CopyPixels.cl. */
struct Layout
{
  std::int64_t first, x, y, z;
};

Layout
LayoutOf(const PixelBuffer & image, int component, const Index & corner)
{
  const Index &      start = image.region.start;
  const std::int64_t x = image.components;
  const std::int64_t y = x * image.region.size[0];
  const std::int64_t z = y * image.region.size[1];
  return { component + (corner[0] - start[0]) * x + (corner[1] - start[1]) * y + (corner[2] - start[2]) * z, x, y, z };
}

template <typename TTo, typename TFrom>
TTo
Converted(TFrom value)
{
  using Limits = std::numeric_limits<TTo>;
  if constexpr (std::is_floating_point_v<TFrom> || std::is_floating_point_v<TTo>)
  {
    return Saturate<TTo>(value);
  }
  else if (value > 0)
  {
    return static_cast<TTo>(std::min<std::uint64_t>(value, Limits::max()));
  }
  else
  {
    return static_cast<TTo>(std::max<std::int64_t>(value, Limits::min()));
  }
}

template <typename TFrom, typename TTo>
void
CopyRow(const void * from, std::int64_t fromStep, void * to, std::int64_t toStep, int count)
{
  if (std::is_same_v<TFrom, TTo> && fromStep == 1 && toStep == 1)
  {
    std::memcpy(to, from, count * sizeof(TTo));
    return;
  }
  for (int x = 0; x < count; ++x)
  {
    static_cast<TTo *>(to)[x * toStep] = Converted<TTo>(static_cast<const TFrom *>(from)[x * fromStep]);
  }
}

std::string
CopyOptions(PixelType from, PixelType to)
{
  // Copied doubles are only bits, so the device need not have them.
  if (from == PixelType::Float64 && to == PixelType::Float64)
  {
    from = to = PixelType::UInt64;
  }
  return "-DPIXEL=" + OpenCLName(from) + " -DOUTPUT=" + OpenCLName(to) + " -DTO_OUTPUT=convert_" + OpenCLName(to) +
         (IsInteger(to) ? "_sat" : "");
}
} // namespace

void
CheckGrid(const Region & region, const AffineMap & indexToWorld, const std::string & name)
{
  if (FarthestIndex(region) > MostSliceVoxels || region.size[0] * region.size[1] > MostSliceVoxels)
  {
    throw InputError(name + " has more than " + std::to_string(MostSliceVoxels) +
                     " voxels in a slice or along an axis");
  }
  if (region.Count() == 0)
  {
    throw InputError(name + " has no voxels");
  }
  if (!indexToWorld.IsInvertible())
  {
    throw InputError(name + " has a zero or non-finite spacing, origin or direction");
  }
}

std::string
OpenCLName(PixelType type)
{
  constexpr std::array names{ "uchar", "char", "ushort", "short", "uint", "int", "ulong", "long", "float", "double" };
  return names.at(static_cast<std::size_t>(type));
}

void
Resident::CopyTo(void * target, std::size_t bytes, int threads) const
{
  TouchPages(threads, target, bytes);
  try
  {
    Executor(device, threads).ReadImage(target, buffer, bytes);
  }
  catch (const DriverError &)
  {
    device->queue.MarkAsFailed();
    throw;
  }
}

bool
Resident::IsInDoubt() const
{
  return buffer && device != nullptr && device->queue.HasFailed();
}

Region
Around(const Region & region, const Index & margins, const Region & whole)
{
  Region around;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto within = [&](std::int64_t index) { return std::clamp(index, whole.start[axis], whole.End(axis) - 1); };
    around.start[axis] = within(region.start[axis] - margins[axis]);
    around.size[axis] = within(region.End(axis) - 1 + margins[axis]) + 1 - around.start[axis];
  }
  return around;
}

PixelBuffer
AllocatePixels(const Executor & executor, PixelType type, const Region & region, int components)
{
  return { executor.Allocate<char>(region.Count() * components * BytesOf(type)), type, region, components };
}

PixelBuffer
Fetch(const Executor & executor, const ImageView & image)
{
  PixelBuffer fetched{ {}, image.type, image.region, image.components };
  if (image.resident == nullptr)
  {
    fetched.pixels = executor.Borrow(image.pixels, image.Bytes());
  }
  else if (executor.Holds(*image.resident))
  {
    fetched.pixels = image.resident->buffer;
  }
  else
  {
    Buffer onHost = image.resident->buffer;
    if (image.resident->device != nullptr)
    {
      onHost = HostPool().Take(image.Bytes());
      image.resident->CopyTo(onHost.get(), image.Bytes(), executor.Threads());
    }
    fetched.pixels = executor.OnDevice() ? executor.Borrow(onHost.get(), image.Bytes()) : onHost;
  }
  return fetched;
}

void
Produce(const Executor & executor, const OutputView & image, const std::function<void(const PixelBuffer &)> & fill)
{
  const bool isDirect = !executor.OnDevice() && image.resident == nullptr;
  if (isDirect)
  {
    PreferHugePages(image.pixels, image.Bytes());
    fill({ executor.Borrow(image.pixels, image.Bytes()), image.type, image.region, image.components });
    return;
  }
  const PixelBuffer buffer = AllocatePixels(executor, image.type, image.region, image.components);
  fill(buffer);
  executor.Flush();
  const Resident result = image.resident != nullptr ? executor.Keep(buffer.pixels) : Resident();
  if (image.pixels != nullptr)
  {
    TouchPages(executor.Threads(), image.pixels, image.Bytes());
    executor.ReadImage(image.pixels, buffer.pixels, image.Bytes());
  }
  executor.Finish(); // A failure belongs to this job, which can still fall back.
  if (image.resident != nullptr)
  {
    *image.resident = result;
  }
}

void
ProducePatched(const Executor &                                executor,
               const OutputView &                              image,
               const std::vector<Index> &                      voxels,
               const void *                                    values,
               const std::function<void(const OutputView &)> & fill)
{
  if (voxels.empty())
  {
    fill(image);
    return;
  }
  const Buffer own = image.pixels == nullptr ? executor.OnHost().Allocate<char>(image.Bytes()) : Buffer();
  OutputView   onHost = image;
  onHost.pixels = own ? own.get() : image.pixels;
  onHost.resident = nullptr;
  fill(onHost);
  const std::size_t bytes = BytesOf(image.type) * image.components;
  const auto & [start, size] = image.region;
  for (std::size_t n = 0; n < voxels.size(); ++n)
  {
    const std::int64_t offset =
      ((voxels[n][2] - start[2]) * size[1] + voxels[n][1] - start[1]) * size[0] + voxels[n][0] - start[0];
    std::copy_n(static_cast<const char *>(values) + n * bytes, bytes,
                static_cast<char *>(onHost.pixels) + offset * bytes);
  }
  if (OutputView kept = image; kept.resident != nullptr)
  {
    kept.pixels = nullptr;
    Produce(executor, kept,
            [&](const PixelBuffer & buffer) { executor.Write(buffer.pixels, onHost.pixels, image.Bytes()); });
  }
}

void
CopyComponent(
  const Executor & executor, const PixelBuffer & from, int component, const PixelBuffer & to, int toComponent)
{
  Region shared;
  for (int axis = 0; axis < 3; ++axis)
  {
    shared.start[axis] = std::max(from.region.start[axis], to.region.start[axis]);
    shared.size[axis] = std::min(from.region.End(axis), to.region.End(axis)) - shared.start[axis];
  }
  const Extent size = ExtentOf(shared.size);
  const Layout source = LayoutOf(from, component, shared.start);
  const Layout target = LayoutOf(to, toComponent, shared.start);
  if (executor.OnDevice())
  {
    executor.Launch({ CopyPixelsProgram, "CopyPixels", CopyOptions(from.type, to.type) }, OverItems(size), from.pixels,
                    source, to.pixels, target, size);
    return;
  }
  const auto copyRow =
    VisitPixelType(from.type, [&](auto in)
                   { return VisitPixelType(to.type, [](auto out) { return &CopyRow<decltype(in), decltype(out)>; }); });
  const auto rowOf = [size](const PixelBuffer & image, const Layout & layout, std::ptrdiff_t row)
  {
    return HostData<char>(image.pixels) +
           (layout.first + row % size.y * layout.y + row / size.y * layout.z) * BytesOf(image.type);
  };
  const auto copy = [&](std::ptrdiff_t row)
  { copyRow(rowOf(from, source, row), source.x, rowOf(to, target, row), target.x, size.x); };
  executor.ParallelForRows(size, OneByOne(copy));
}

PixelBuffer
ComponentOf(const Executor & executor, const PixelBuffer & image, int component, PixelType type, const Region & region)
{
  if (image.components == 1 && image.type == type && image.region == region)
  {
    return image;
  }
  PixelBuffer scalars = AllocatePixels(executor, type, region);
  CopyComponent(executor, image, component, scalars, 0);
  return scalars;
}

void
FillByComponent(const Executor &                                      executor,
                const PixelBuffer &                                   image,
                const std::function<void(int, const PixelBuffer &)> & fill)
{
  if (image.components == 1)
  {
    fill(0, image);
    return;
  }
  const PixelBuffer scalars = AllocatePixels(executor, image.type, image.region);
  for (int component = 0; component < image.components; ++component)
  {
    fill(component, scalars);
    CopyComponent(executor, scalars, 0, image, component);
  }
}
} // namespace clreg
