#include "ImageJob.h"

#include "Text.h"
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
FetchRegion(const Executor & executor, const ImageView & image, const Region & region)
{
  const auto asScalars = [&](Region voxels)
  {
    voxels.start[0] *= image.components;
    voxels.size[0] *= image.components;
    return voxels;
  };
  const PixelBuffer whole{ Fetch(executor, image).pixels, image.type, asScalars(image.region) };
  return { ComponentOf(executor, whole, 0, image.type, asScalars(region)).pixels, image.type, region,
           image.components };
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
