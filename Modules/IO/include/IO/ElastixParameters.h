#pragma once

#include "IO/ElastixFile.h"
#include "IO/ImageFile.h"
#include "clregRegistration.h"

namespace clreg
{
/** What an elastix parameter file asks for, as near as the engine comes. */
struct ElastixParameters
{
  Stage                    stage;
  StartKind                start = StartKind::Headers; ///< If the stage is the first.
  Interpolation            interpolation = Interpolation::BSpline;
  std::optional<double>    outside;
  std::optional<PixelType> type;
  std::vector<std::string> ignoredKeys;
  std::vector<std::string> warnings; ///< Unknown keys, and where the engine departs from the file.
};

/** The images need only their headers. `follows` is whether a stage or an initial transform comes before this one.
 * Throws an InputError for whatever would change the registration's meaning. */
ElastixParameters
ReadElastixParameters(
  const ElastixFile & file, const std::string & name, const Image & fixed, const Image & moving, bool follows);
} // namespace clreg
