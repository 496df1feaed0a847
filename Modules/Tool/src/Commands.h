#ifndef clregCommands_h
#define clregCommands_h

#include "Workflow/Operations.h"
#include "Workflow/RegisterOptions.h"

// Each command is a plain function of its options, so that only the parser sees CLI11.
namespace clreg
{
struct CommonOptions
{
  Execution execution;
  bool      quiet = false;
};

struct ApplyOptions
{
  std::string              image;
  std::string              reference;
  std::vector<std::string> transforms;
  std::string              output;
  WarpOptions              warp;
};

struct PointsOptions
{
  std::string              points;
  std::vector<std::string> transforms;
  std::string              output;
  bool                     inverts = false;
};

struct FieldOptions
{
  std::vector<std::string> transforms;
  std::string              reference;
  std::string              output;
  PixelType                type = PixelType::Float32;
};

void
RunRegister(const CommonOptions & common, const RegisterOptions & options);
/** `options.folder` gets a folder for each pair. */
void
RunBatch(const CommonOptions & common, const std::string & manifest, const RegisterOptions & options);
void
RunApply(const CommonOptions & common, const ApplyOptions & options);
void
RunPoints(CommonOptions common, const PointsOptions & options);
void
RunField(const CommonOptions & common, const FieldOptions & options, FieldProduct product);
void
RunDevices(bool asJson);
} // namespace clreg

#endif
