#include "StageInput.h"

#include "Outputs.h"
#include "Results.h"
#include "Terminal.h"
#include "clregErrors.h"

namespace clreg
{
StageInput::StageInput(const StageFiles & files, Channels channels)
{
  if (!files.output.empty())
  {
    CheckOutput(files.output, { files.image, files.mask });
  }
  WithMessagesHeld(
    [&]
    {
      image = ReadImage(files.image, channels);
      Warn(image.warning);
      if (!files.mask.empty())
      {
        maskImage = ReadImage(files.mask, Channels::ToLuminance);
        Warn(maskImage.warning);
        mask = maskImage.View();
        CheckSameGrid(image.View(), *mask, files.mask + ": the mask");
      }
    });
}

void
StageInput::CheckMaskMarksAnything(const StageFiles & files) const
{
  const auto marksAnything = [&](auto pixel)
  {
    const auto * values = HostData<decltype(pixel)>(maskImage.pixels);
    return std::any_of(values, values + mask->region.Count(), [](auto value) { return value != 0; });
  };
  if (mask && !VisitPixelType(mask->type, marksAnything))
  {
    throw InputError(files.mask + ": the mask is empty");
  }
}
} // namespace clreg
