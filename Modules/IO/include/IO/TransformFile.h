#pragma once

#include "IO/ImageFile.h"
#include "clregChain.h"

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace clreg
{
struct StoredTransform
{
  int   dimension = 0;
  Chain chain;

  std::vector<std::string>    files{};     ///< That were read.
  std::optional<AffineMap>    fixedGrid{}; ///< Where the first file gives it, as elastix's do.
  std::vector<std::string>    warnings{};
  std::vector<DicomReference> registrations{}; ///< The DICOM objects that hold it, if they hold all of it.
};

/** The two images of a registration, by name, for the formats whose numbers mean nothing without them. */
struct TransformImages
{
  std::string fixed;
  std::string moving;
  std::string usualFixed{}; ///< In place of one that is not given, for a single transform.
  std::string usualMoving{};

  std::function<Image(const std::string &)> readGrid = ReadImageHeader;
};

/** Shares the pixels of a field of displacements, and converts NiftyReg's and SPM's positions. Throws an InputError
 * that starts with `path` unless it is a finite displacement field. */
StoredTransform
FieldTransform(const Image & given, const std::string & path);

/** Reads transform files and displacement fields as antsApplyTransforms does: a point goes through the first one first,
 * and "[FILE,1]" means a linear transform's inverse. "[FILE,flirt]" or the like says whose a file is. A
 * `dimension` of 0 accepts either. Failures are InputErrors that name the file. `objects` stand in for the files of
 * their names. */
StoredTransform
ReadTransforms(const std::vector<std::string> &               arguments,
               int                                            dimension,
               const std::map<std::string, StoredTransform> & objects = {},
               const TransformImages &                        images = {});

/** The file that such an argument names. */
std::string
PathOfTransform(const std::string & argument);

/** As a composite or, in a .mat file, which cannot hold one, as its only step. */
void
WriteTransform(const StoredTransform & transform, const std::filesystem::path & path);
} // namespace clreg
