#include "Commands.h"
#include "Formats.h"
#include "Outputs.h"
#include "PointList.h"
#include "Results.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregMapPoints.h"

#include <fstream>
#include <sstream>

namespace clreg
{
void
RunPoints(CommonOptions common, const PointsOptions & options)
{
  common.execution.caller = "MapPoints";
  std::vector<std::string> inputs = PathsOfTransforms(options.transforms);
  inputs.push_back(options.points);
  if (!IsStandardOutput(options.output))
  {
    CheckOutput(options.output, inputs);
  }

  StoredTransform transform;
  WithMessagesHeld([&] { transform = ReadTransforms(options.transforms, 0); });
  CheckReadable(options.points);
  std::ifstream       file(options.points, std::ios::binary);
  std::vector<Vector> points = ReadPoints(file, transform.dimension, options.points);
  if (!options.inverts)
  {
    MapPoints(common.execution, transform.chain, points);
  }
  else if (const std::size_t unreached = MapPointsBack(common.execution, transform.chain, points); unreached > 0)
  {
    WarnOfUnreached(unreached, points.size(), "points");
  }

  std::ostringstream text;
  WritePoints(text, points, transform.dimension);
  SaveText(text.str(), options.output);
}
} // namespace clreg
