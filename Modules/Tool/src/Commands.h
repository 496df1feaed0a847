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
  Interpolation            interpolation = Interpolation::Linear;
  std::optional<double>    outside;
  std::optional<PixelType> type;
};

struct RegisterOptions
{
  std::string   fixed;
  std::string   moving;
  std::string   fixedMask;
  std::string   movingMask;
  std::string   initial;
  std::string   folder;
  TransformKind transform = TransformKind::BSpline;
  WarpOptions   warp;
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

inline const std::map<std::string, TransformKind> TransformKinds{ { "rigid", TransformKind::Rigid },
                                                                  { "affine", TransformKind::Affine },
                                                                  { "bspline", TransformKind::BSpline } };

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
