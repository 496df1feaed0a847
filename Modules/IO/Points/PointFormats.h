#pragma once

#include "clregGeometry.h"

#include <optional>
#include <string>
#include <vector>

namespace clreg
{
/** elastix's input, or the mapped points of transformix's output. Indices need the fixed image's grid. Gives nothing
 * for text in another format. */
std::optional<std::vector<Vector>>
ReadElastixPoints(const std::string &              text,
                  int                              dimension,
                  const std::optional<AffineMap> & grid,
                  const std::string &              name);
} // namespace clreg
