#ifndef clregStageInput_h
#define clregStageInput_h

#include "IO/ImageFile.h"
#include "Stages.h"

namespace clreg
{
struct StageInput
{
  /** Checks the output's path first, if there is one. */
  explicit StageInput(const StageFiles & files, Channels channels = Channels::ToLuminance);

  Image image;
  Image maskImage;
  Mask  mask;
};
} // namespace clreg

#endif
