#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"
#include "IntensityMath.h"
#include "clregImageView.h"

namespace clreg
{
/** Brings an image to the backend as floats. `pixels`, if given, is the image as Fetch returned it. */
Volume
ToFloat(const Executor & executor, const ImageView & image, Buffer pixels = {});

/** An operation of IntensityMath.h with its parameters. */
struct Change
{
  int   operation;
  float a = 0;
  float b = 0;
};

/** Writes each changed value, times its factor where there are any. The output may be the input. */
void
ChangeValues(
  const Executor & executor, const Volume & input, Change change, const Buffer & factors, const Buffer & output);
} // namespace clreg
