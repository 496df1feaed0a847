#ifndef clregPointFormats_h
#define clregPointFormats_h

#include "clregGeometry.h"

#include <optional>
#include <string>
#include <vector>

// Other programs' point lists, from text with plain line ends. Each gives nothing if the text is not in its format.
namespace clreg
{
/** elastix's input, or the mapped points of transformix's output. Indices need the fixed image's grid. */
std::optional<std::vector<Vector>>
ReadElastixPoints(const std::string &              text,
                  int                              dimension,
                  const std::optional<AffineMap> & grid,
                  const std::string &              name);

/** 3D Slicer's .fcsv. */
std::optional<std::vector<Vector>>
ReadFiducials(const std::string & text, const std::string & name);

/** A table whose header names the columns r, a and s, or l, p and s, as 3D Slicer exports one. */
std::optional<std::vector<Vector>>
ReadAnatomicalTable(const std::string & text, const std::string & name);

/** To LPS from the coordinate system that a file of 3D Slicer's names. */
AffineMap
ToLPSFrom(const std::string & system, const std::string & name);
} // namespace clreg

#endif
