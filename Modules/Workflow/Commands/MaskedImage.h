#pragma once

#include "Commands/CommandList.h"
#include "Workflow/Defaults.h"
#include "clregErrors.h"
#include "clregMask.h"

namespace clreg
{
struct MaskedImage
{
  MaskedImage(Context & context, const FilterFiles & files, Channels channels = Channels::ToLuminance)
  {
    context.CheckOutput(files.output, { files.image, files.mask });
    image = context.ReadImage(files.image, channels);
    if (!files.mask.empty())
    {
      maskImage = OnItsImage(files.mask, context.ReadImage(files.mask, Channels::ToLuminance, false, &image), false,
                             files.image, image);
      CheckSameGrid(image.View(), mask.emplace(maskImage.View()), files.mask + ": the mask");
    }
  }

  void
  CheckMarksAnything(const std::string & name) const
  {
    const auto marksAnything = [this](auto pixel)
    {
      const auto * values = HostData<decltype(pixel)>(maskImage.pixels);
      return std::any_of(values, values + maskImage.view.region.Count(), [](auto value) { return value != 0; });
    };
    if (mask && !VisitPixelType(mask->type, marksAnything))
    {
      throw InputError(name + ": the mask is empty");
    }
  }

  Image image;
  Image maskImage;
  Mask  mask;
};

inline Option
MaskOption(FilterFiles & files, const std::string & effect)
{
  return Value<std::string>("--mask", files.mask, "An image on the same grid; only its voxels other than 0 " + effect);
}
} // namespace clreg
