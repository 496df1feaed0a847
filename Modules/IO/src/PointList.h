#ifndef clregPointList_h
#define clregPointList_h

#include "clregGeometry.h"

#include <iosfwd>
#include <string>
#include <vector>

namespace clreg
{
/** One point a line, separated by spaces, tabs, commas or semicolons. Blank lines, # comments and titles above the
 * points are skipped. A header that names x, y and z picks those columns. `name` is for InputErrors. */
std::vector<Vector>
ReadPoints(std::istream & text, int dimension, const std::string & name);

void
WritePoints(std::ostream & text, const std::vector<Vector> & points, int dimension);
} // namespace clreg

#endif
