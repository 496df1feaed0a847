#pragma once

#include "Workflow/Options.h"

#include <set>

namespace clreg
{
/** Stored reports have these numbers. */
enum class ExportFormat
{
  Elastix,
  ANTs,
  Inverse,
  ITK,
  Flirt,
  Fnirt,
  Lta,
  NiftyReg,
  Dicom
};

/** The last two are not for `convert`. */
extern const Names<ExportFormat> ExportFormats;

struct ChannelFiles
{
  std::string fixed;
  std::string moving;
  double      weight = 1;
};

struct RegisterOptions
{
  std::string               fixed;
  std::string               moving;
  std::string               fixedMask;
  std::string               movingMask;
  std::string               fixedLabels;
  std::string               movingLabels;
  std::string               fixedPoints;
  std::string               movingPoints;
  std::string               fixedGuideLabels;
  std::string               movingGuideLabels;
  std::string               fixedGuidePoints;
  std::string               movingGuidePoints;
  std::string               rigidMask;
  std::vector<ChannelFiles> channels;
  std::string               initial;
  std::vector<std::string>  parameters;
  std::string               plan;
  std::string               folder;
  RegistrationSettings      settings; ///< Those that need no file.
  WarpOptions               warp;
  std::set<ExportFormat>    exports;
  bool                      skipsPage = false;
  bool                      isOfBatch = false;

  /** Those that `register` and `batch` share. */
  std::vector<Option>
  Options();

  /** Some may be empty. */
  std::vector<std::string>
  ImagePaths() const
  {
    return { fixed,        moving,           fixedMask,         movingMask, fixedLabels,
             movingLabels, fixedGuideLabels, movingGuideLabels, rigidMask };
  }
};

/** The same, after the two images and the folder. */
std::vector<Option>
PairOptions(RegisterOptions & values);

/** An option that names one file, which a manifest's column of that name may give too. */
struct FileOption
{
  const char * key;
  std::string RegisterOptions::*member;
  const char *                  help; ///< Null if it is given as one of an option's words.
};

extern const std::array<FileOption, 14> FileOptions;

inline constexpr const char * TransformName = "transform.h5";
inline constexpr const char * WarpedName = "warped.nii.gz";
inline constexpr const char * ReportName = "report.json";
inline constexpr const char * PageName = "report.html";
inline constexpr const char * CheckpointName = "checkpoint.cbor";
} // namespace clreg
