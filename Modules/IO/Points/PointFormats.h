#pragma once

#include "IO/PointFile.h"

// Other programs' point lists, from text with plain line ends. An empty optional means another format.
namespace clreg
{
/** elastix's input, or the mapped points of transformix's output. Indices need the fixed image's grid. */
std::optional<PointSet>
ReadElastixPoints(const std::string &              text,
                  int                              dimension,
                  const std::optional<AffineMap> & grid,
                  const std::string &              name);

/** 3D Slicer's .mrk.json, .fcsv, or a table with its columns. */
std::optional<PointSet>
ReadSlicerPoints(const std::string & text, const std::string & name);

std::string
MarkupsOf(const PointSet & set);

std::string
FiducialsOf(const PointSet & set);

/** In lower case, without spaces, separators and quotes. */
std::string
WithoutPadding(std::string line);
} // namespace clreg
