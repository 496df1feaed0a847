#include "IO/TransformFile.h"

#include "clregErrors.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
StoredTransform
FieldTransform(const Image & field, const std::string & path)
{
  if (field.kind != PixelKind::Vector || field.view.components != field.dimension || IsInteger(field.view.type))
  {
    throw InputError(path + ": is an image, but not a displacement field, which would have " +
                     std::to_string(field.dimension) + " floating-point values in each voxel");
  }
  const auto isFinite = [count = field.view.region.Count() * field.dimension](const auto * values)
  { return std::all_of(values, values + count, [](auto value) { return std::isfinite(value); }); };
  if (field.view.type == PixelType::Float32 ? !isFinite(HostData<float>(field.pixels))
                                            : !isFinite(HostData<double>(field.pixels)))
  {
    throw InputError(path + ": has displacements that are not finite");
  }
  return { field.dimension, { DisplacementField{ field.View(), field.pixels } } };
}
} // namespace clreg
