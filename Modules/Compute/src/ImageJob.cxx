#include "Compute/ImageJob.h"

#include "Compute/Text.h"
#include "clregErrors.h"

namespace clreg
{
Workload
WorkloadOver(const ImageView & input, double coreSecondsPerValue, const Mask & mask)
{
  CheckGrid(input.region, input.indexToWorld, "the input");
  const std::size_t values = input.region.Count() * input.components;
  if (values == 0 || values > MostFilteredVoxels)
  {
    throw InputError("the input has no values, or more than " + std::to_string(MostFilteredVoxels));
  }
  Workload workload;
  workload.coreSeconds = coreSecondsPerValue * static_cast<double>(values);
  workload.transferBytes = TransferBytesOf(input) + (mask ? TransferBytesOf(*mask) : 0);
  workload.needsDoubles = input.type == PixelType::Float64 || (mask && mask->type == PixelType::Float64);
  workload.details = SizeText(input.region.size);
  return workload;
}

PixelBuffer
AsScalars(const PixelBuffer & image)
{
  PixelBuffer scalars{ image.pixels, image.type, image.region };
  scalars.region.start[0] *= image.components;
  scalars.region.size[0] *= image.components;
  return scalars;
}

PixelBuffer
FetchAtLeast(const Executor & executor, const ImageView & image, const Region & region)
{
  if (!executor.OnDevice() || (image.resident != nullptr && executor.Holds(*image.resident)))
  {
    return Fetch(executor, image);
  }
  const PixelBuffer onHost = FetchRegion(executor.OnHost(), image, region);
  return Fetch(executor, { onHost.pixels.get(), image.type, region, {}, image.components });
}

PixelBuffer
FetchRegion(const Executor & executor, const ImageView & image, const Region & region)
{
  PixelBuffer part{ {}, image.type, region, image.components };
  part.pixels =
    ComponentOf(executor, AsScalars(FetchAtLeast(executor, image, region)), 0, image.type, AsScalars(part).region)
      .pixels;
  return part;
}

PixelBuffer
FetchMask(const Executor & executor, const Mask & mask, const Region & region)
{
  return mask ? FetchRegion(executor, *mask, region) : PixelBuffer();
}

std::string
TypeOptions(const std::string & name, PixelType type)
{
  const std::string convert = "=convert_" + OpenCLName(type);
  return " -D" + name + "=" + OpenCLName(type) + " -DTO_" + name + convert + (IsInteger(type) ? "_sat" : "") +
         " -DROUND_TO_" + name + convert + (IsInteger(type) ? "_sat_rte" : "");
}

std::string
MaskOptions(const PixelBuffer & mask)
{
  return mask.pixels ? " -DMASK=" + OpenCLName(mask.type) : "";
}
} // namespace clreg
