#include "Commands.h"
#include "Formats.h"
#include "Outputs.h"
#include "PointList.h"
#include "Results.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregMapPoints.h"

#include <fstream>
#include <iostream>
#include <sstream>

namespace clreg
{
void
RunPoints(CommonOptions common, const PointsOptions & options)
{
  common.execution.caller = "MapPoints";
  std::vector<std::string> inputs = PathsOfTransforms(options.transforms);
  inputs.push_back(options.points);
  const bool isStream = options.output == "-" || options.output == "/dev/stdout";
  if (!isStream)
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

  if (isStream)
  {
    WritePoints(std::cout, points, transform.dimension);
    return;
  }
  std::ostringstream text;
  WritePoints(text, points, transform.dimension);
  const std::filesystem::path path = options.output;
  WriteTogether(path.parent_path(),
                [&](const std::filesystem::path & scratch) { WriteText(scratch / path.filename(), text.str()); });
}
} // namespace clreg
