#ifndef clregOperations_h
#define clregOperations_h

#include "IO/ImageFile.h"
#include "Workflow/RegisterOptions.h"
#include "clregCrop.h"

namespace clreg
{
/** Throws an InputError if an output of this type cannot hold the value asked for beyond the image. */
void
CheckOutside(const WarpOptions & options, PixelType type);

/** Resamples each volume as `clreg apply` does. */
void
Apply(Execution execution, const Image & image, const Chain & chain, const WarpOptions & options, const Image & output);

enum class FieldProduct
{
  Field,
  Jacobian,
  Inverse
};

/** `name` is the grid's, for an InputError. */
Image
BlankField(const Image & grid, FieldProduct product, PixelType type, const std::string & name);

/** Returns how many voxels of an inverse nothing maps to. */
std::size_t
FillField(Execution execution, const Chain & chain, FieldProduct product, const Image & output);

/** `things` names what an inverse was asked for. Empty if it reached all. */
std::string
UnreachedWarning(std::size_t unreached, std::size_t total, const std::string & things);

std::vector<Image>
Crops(Execution                    execution,
      const Image &                image,
      const std::vector<CropBox> & boxes,
      const CropSettings &         settings,
      PixelType                    type);
} // namespace clreg

#endif
