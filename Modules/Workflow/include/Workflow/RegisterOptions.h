#ifndef clregRegisterOptions_h
#define clregRegisterOptions_h

#include "clregRegistration.h"

namespace clreg
{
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

/** The options that name one file, as a manifest's columns and Python's keywords spell them. */
inline constexpr std::array<std::pair<const char *, std::string RegisterOptions::*>, 9> FileOptions{
  { { "fixed", &RegisterOptions::fixed },
    { "moving", &RegisterOptions::moving },
    { "fixed_mask", &RegisterOptions::fixedMask },
    { "moving_mask", &RegisterOptions::movingMask },
    { "fixed_labels", &RegisterOptions::fixedLabels },
    { "moving_labels", &RegisterOptions::movingLabels },
    { "fixed_points", &RegisterOptions::fixedPoints },
    { "moving_points", &RegisterOptions::movingPoints },
    { "initial", &RegisterOptions::initial } }
};

inline constexpr const char * TransformName = "transform.h5";
inline constexpr const char * WarpedName = "warped.nii.gz";
inline constexpr const char * ReportName = "report.json";
inline constexpr const char * PageName = "report.html";
} // namespace clreg

#endif
