#include "StageInput.h"

#include "IO/Outputs.h"
#include "Results.h"
#include "Terminal.h"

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
} // namespace clreg
