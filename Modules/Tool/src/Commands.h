#ifndef clregCommands_h
#define clregCommands_h

#include "clregRegistration.h"

#include <map>

// Each command is a plain function of its options, so that only the parser sees CLI11.
namespace clreg
{
struct CommonOptions
{
  Execution execution;
  bool      quiet = false;
};

struct WarpOptions
{
  std::optional<Interpolation> interpolation;
  std::optional<double>        outside;
  std::optional<PixelType>     type;
};

enum class ExportFormat
{
  Elastix,
  ANTs
};

struct RegisterOptions
{
  std::string                 fixed;
  std::string                 moving;
  std::string                 fixedMask;
  std::string                 movingMask;
  std::string                 fixedLabels;
  std::string                 movingLabels;
  std::string                 fixedPoints;
  std::string                 movingPoints;
  std::string                 initial;
  std::vector<std::string>    parameters;
  std::string                 folder;
  RegistrationSettings        settings; ///< Those that need no file.
  WarpOptions                 warp;
  std::optional<ExportFormat> exportFormat;
  bool                        skipsPage = false;

  /** Some may be empty. */
  std::vector<std::string>
  ImagePaths() const
  {
    return { fixed, moving, fixedMask, movingMask, fixedLabels, movingLabels };
  }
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

enum class FieldProduct
{
  Field,
  Jacobian,
  Inverse
};

struct FieldOptions
{
  std::vector<std::string> transforms;
  std::string              reference;
  std::string              output;
  PixelType                type = PixelType::Float32;
};

/** Throws an InputError if an output of this type cannot hold the value asked for beyond the image. */
void
CheckOutside(const WarpOptions & options, PixelType type);

void
RunRegister(CommonOptions common, const RegisterOptions & options);
void
RunApply(CommonOptions common, const ApplyOptions & options);
void
RunPoints(CommonOptions common, const PointsOptions & options);
void
RunField(CommonOptions common, const FieldOptions & options, FieldProduct product);
void
RunDevices(bool asJson);
} // namespace clreg

#endif
