#pragma once

#include "Workflow/Context.h"
#include "Workflow/RegisterOptions.h"

namespace clreg
{
/** Two images, with the masks, labels and landmarks that go with them. */
class PairInputs
{
public:
  /** Reads nothing yet. */
  explicit PairInputs(RegisterOptions given);

  /** And the landmarks that are scored. Each must belong to its image. */
  void
  ReadImagesAndLabels(Context & context);

  RegisterOptions              options; ///< With what the files that they name have added.
  std::map<std::string, Image> images;  ///< By name.
  std::array<Structures, 2>    labels;  ///< Of the fixed image, and of the moving one.
  std::array<Structures, 2>    guideLabels;
  std::vector<Vector>          fixedPoints;
  std::vector<Vector>          movingPoints;
  std::vector<std::string>     warnings;

protected:
  std::pair<std::vector<Vector>, std::vector<Vector>>
  ReadPoints(Context & context, const std::string & inFixed, const std::string & inMoving);

private:
  void
  ReadImages(Context & context, const std::set<std::string> & skipped);

  Structures
  StructuresOnImage(Execution execution, const std::string & name, const std::string & imageName) const;
};
} // namespace clreg
