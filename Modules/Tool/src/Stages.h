#ifndef clregStages_h
#define clregStages_h

#include "Commands.h"
#include "Workflow/Distributions.h"
#include "clregArithmetic.h"
#include "clregCrop.h"
#include "clregDetection.h"
#include "clregEqualize.h"

// The commands that prepare one image, or find objects in it.
namespace clreg
{
struct StageFiles
{
  std::string              image;
  std::string              mask;
  std::string              output;
  std::optional<PixelType> type;
};

struct HistogramOptions
{
  StageFiles                           files;
  std::optional<std::size_t>           bins;
  std::optional<std::array<double, 2>> range;
};

struct EqualizeOptions
{
  StageFiles                files;
  EqualizeSettings          settings;
  std::vector<std::int64_t> tiles;
};

struct MatchOptions
{
  StageFiles       files;
  std::string      reference;
  QuantileSettings settings;
};

struct MathOptions
{
  StageFiles         files;
  ArithmeticSettings settings;
};

struct CropOptions
{
  StageFiles                files;
  std::vector<double>       box;
  std::string               boxes;
  std::vector<std::int64_t> size;
  CropSettings              settings;
};

struct GICOVOptions
{
  StageFiles    files;
  std::string   radiusOutput;
  GICOVSettings settings;
};

struct DetectOptions
{
  StageFiles        files;
  std::string       overlay;
  bool              hasFrames = false;
  DetectionSettings settings;
};

void
RunHistogram(const CommonOptions & common, const HistogramOptions & options);
void
RunEqualize(CommonOptions common, const EqualizeOptions & options);
void
RunMatch(const CommonOptions & common, const MatchOptions & options);
void
RunMath(CommonOptions common, const MathOptions & options);
void
RunCrop(const CommonOptions & common, const CropOptions & options);
void
RunGICOV(CommonOptions common, const GICOVOptions & options);
void
RunDetect(CommonOptions common, const DetectOptions & options);
} // namespace clreg

#endif
