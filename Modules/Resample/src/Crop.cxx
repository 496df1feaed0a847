#include "Crop.h"

#include "Compute/HostMemory.h"
#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Volume.h"
#include "CropProgram.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
constexpr Extent CropTile{ 64, 32, 1 }; // As in Crop.cl

template <typename T>
void
CropRow(const T *                     pixels,
        Extent                        imageSize,
        int                           channels,
        const std::vector<CropTaps> & columns,
        CropTaps                      y,
        CropTaps                      z,
        float                         outside,
        float *                       output)
{
  for (int channel = 0; channel < channels; ++channel)
  {
    for (std::size_t x = 0; x < columns.size(); ++x)
    {
      output[x * channels + channel] = CropValue(pixels + channel, imageSize, channels, columns[x], y, z, outside);
    }
  }
}

PixelBuffer
Joined(const Executor & executor, const std::vector<ImageView> & images)
{
  if (images.size() == 1)
  {
    return Fetch(executor, images[0]);
  }
  Region all{ {}, { 0, 1, 1 } };
  for (const ImageView & image : images)
  {
    all.size[0] += static_cast<std::int64_t>(image.region.Count());
  }
  PixelBuffer joined = AllocatePixels(executor, images[0].type, all, images[0].components);
  std::size_t offset = 0;
  for (const ImageView & image : images)
  {
    executor.Copy(joined.pixels, offset, Fetch(executor, image).pixels, image.Bytes());
    offset += image.Bytes();
  }
  return joined;
}

// One download serves all the crops.
void
Distribute(const Executor & executor, const PixelBuffer & crops, const std::vector<OutputView> & outputs)
{
  const std::size_t bytes = outputs[0].Bytes();
  Buffer            onHost = crops.pixels;
  if (executor.OnDevice() &&
      std::any_of(outputs.begin(), outputs.end(), [](const OutputView & output) { return output.pixels != nullptr; }))
  {
    onHost = HostPool().Take(bytes * outputs.size());
    executor.ReadImage(onHost.get(), crops.pixels, bytes * outputs.size());
  }
  for (std::size_t n = 0; n < outputs.size(); ++n)
  {
    if (outputs[n].pixels != nullptr)
    {
      ParallelCopy(executor.Threads(), outputs[n].pixels, HostData<char>(onHost) + n * bytes, bytes);
    }
    if (outputs[n].resident != nullptr)
    {
      const Index &     size = outputs[n].region.size;
      const PixelBuffer own = AllocatePixels(
        executor, crops.type, { { 0, 0, size[2] * static_cast<std::int64_t>(n) }, size }, crops.components);
      for (int component = 0; component < crops.components; ++component)
      {
        CopyComponent(executor, crops, component, own, component);
      }
      *outputs[n].resident = executor.Keep(own.pixels);
    }
  }
  executor.Finish();
}

// Narrows a plan's axis to the outputs of a piece, and to the pixels that they read. Returns the first of those.
int
Narrow(CropAxis & axis, std::int64_t start, std::int64_t count)
{
  axis.first += start * axis.step;
  const auto pixelOf = [&axis](std::int64_t output)
  {
    const Offset place = std::clamp<Offset>((axis.first + output * axis.step) >> CropStepBits, 0, axis.length - 1);
    return axis.origin + axis.direction * static_cast<int>(place);
  };
  constexpr int margin = 2; // For the second tap, and for rounding.
  const int     first = std::clamp(std::min(pixelOf(0), pixelOf(count - 1)) - margin, 0, axis.size - 1);
  const int     last = std::clamp(std::max(pixelOf(0), pixelOf(count - 1)) + margin, 0, axis.size - 1);
  axis.origin -= first;
  axis.size = last + 1 - first;
  return first;
}

void
CropInPieces(const Executor &   executor,
             const ImageView &  image,
             const CropPlan &   whole,
             CropSettings       settings,
             const OutputView & output)
{
  const auto cropPiece = [&](const PixelBuffer & piece)
  {
    CropPlan         plan{ whole.x, whole.y, whole.z, 0 };
    const std::array axes{ &plan.x, &plan.y, &plan.z };
    Region           read;
    for (int axis = 0; axis < 3; ++axis)
    {
      const std::int64_t first = piece.region.start[axis] - output.region.start[axis];
      read.start[axis] = image.region.start[axis] + Narrow(*axes[axis], first, piece.region.size[axis]);
      read.size[axis] = axes[axis]->size;
    }
    settings.size = piece.region.size;
    Crop(executor, FetchRegion(executor, image, read), executor.Upload(std::vector{ plan }), settings, piece);
  };
  ProduceInPieces(executor, output, cropPiece);
}
} // namespace

void
Crop(const Executor &     executor,
     const PixelBuffer &  images,
     const Buffer &       plans,
     const CropSettings & settings,
     const PixelBuffer &  crops)
{
  const Extent size = ExtentOf(settings.size);
  const Extent stack = ExtentOf(crops.region.size);
  const int    channels = images.components;
  const int    clamps = settings.sampling == Sampling::Snapped ? 0 : 1;
  const int    nearestShift = settings.interpolation == Interpolation::Nearest ? clamps << (CropPositionBits - 1) : -1;
  if (executor.OnDevice())
  {
    executor.Launch(
      { CropProgram, "Crop", TypeOptions("PIXEL", images.type) + " -DCHANNELS=" + std::to_string(channels) },
      OverGroups(DivideUp(size.x, CropTile.x) * stack.z, DivideUp(size.y, CropTile.y)), images.pixels, plans,
      crops.pixels, size, nearestShift, clamps, settings.outside);
    return;
  }
  const auto cropRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<CropTaps> columns(size.x);
    for (auto row = static_cast<int>(begin); row < end; ++row)
    {
      const CropPlan & plan = HostData<CropPlan>(plans)[row / size.y / size.z];
      for (int x = 0; (row == begin || row % size.y == 0) && x < size.x; ++x)
      {
        columns[x] = CropTapsOf(plan.x, x, nearestShift, clamps);
      }
      const CropTaps y = CropTapsOf(plan.y, row % size.y, nearestShift, clamps);
      const CropTaps z = CropTapsOf(plan.z, row / size.y % size.z, nearestShift, clamps);
      const auto     cropRow = [&](auto pixel)
      {
        CropRow(HostData<decltype(pixel)>(images.pixels) + plan.image * channels,
                { plan.x.size, plan.y.size, plan.z.size }, channels, columns, y, z, settings.outside,
                HostData(crops.pixels) + row * size.x * channels);
      };
      VisitPixelType(images.type, cropRow);
    }
  };
  executor.ParallelForRows(stack, cropRows);
}

BackendReport
CropAndResize(const Execution &               execution,
              const std::vector<ImageView> &  images,
              const std::vector<CropBox> &    boxes,
              const CropSettings &            settings,
              const std::vector<OutputView> & outputs)
{
  const std::vector<CropPlan> plans = PlanCrops(images, boxes, settings);
  const int                   channels = images[0].components;
  const Region                stack{
    {}, { settings.size[0], settings.size[1], settings.size[2] * static_cast<std::int64_t>(boxes.size()) }
  };
  Workload workload = WorkloadOver(images[0], 0);
  workload.coreSeconds = 5e-9 * static_cast<double>(stack.Count() * channels);
  workload.details = std::to_string(boxes.size()) + " boxes";
  for (std::size_t n = 1; n < images.size(); ++n)
  {
    workload.transferBytes += WorkloadOver(images[n], 0).transferBytes;
  }
  for (const OutputView & output : outputs)
  {
    workload.transferBytes += TransferBytesOf(output);
  }
  const auto hasOtherChannels = [channels](const auto & view) { return view.components != channels; };
  if (std::any_of(images.begin(), images.end(), hasOtherChannels) ||
      std::any_of(outputs.begin(), outputs.end(), hasOtherChannels))
  {
    throw InputError("the images and crops do not all have the same number of channels");
  }
  const auto job = [&](const Executor & executor)
  {
    const auto cropAll = [&]
    {
      const PixelBuffer crops = AllocatePixels(executor, PixelType::Float32, stack, channels);
      Crop(executor, Joined(executor, images), executor.Upload(plans), settings, crops);
      Distribute(executor, crops, outputs);
    };
    const bool fits = Fits(cropAll);
    for (std::size_t n = 0; !fits && n < boxes.size(); ++n)
    {
      CropInPieces(executor, images[boxes[n].image], plans[n], settings, outputs[n]);
    }
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
