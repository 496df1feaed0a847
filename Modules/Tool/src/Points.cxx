#include "Commands.h"
#include "IO/Outputs.h"
#include "IO/PointFile.h"
#include "IO/PointList.h"
#include "IO/TransformFile.h"
#include "Results.h"
#include "Terminal.h"
#include "clregMapPoints.h"

#include <sstream>

namespace clreg
{
void
RunPoints(CommonOptions common, const PointsOptions & options)
{
  common.execution.caller = "MapPoints";
  StoredTransform transform;
  WithMessagesHeld([&] { transform = ReadTransforms(options.transforms, 0); });
  transform.files.push_back(options.points);
  if (!IsStandardOutput(options.output))
  {
    CheckOutput(options.output, transform.files);
  }
  std::vector<Vector> points =
    ReadPointFile(options.points, transform.dimension, options.inverts ? std::nullopt : transform.fixedGrid);
  if (!options.inverts)
  {
    MapPoints(common.execution, transform.chain, points);
  }
  else
  {
    Warn(UnreachedWarning(MapPointsBack(common.execution, transform.chain, points), points.size(), "points"));
  }

  std::ostringstream text;
  WritePoints(text, points, transform.dimension);
  SaveText(text.str(), options.output);
}
} // namespace clreg
