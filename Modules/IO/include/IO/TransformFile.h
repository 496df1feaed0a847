#pragma once

#include "IO/ImageFile.h"
#include "clregChain.h"

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace clreg
{
struct StoredTransform
{
  int   dimension = 0;
  Chain chain;

  std::vector<std::string> files{};     ///< That were read.
  std::optional<AffineMap> fixedGrid{}; ///< Where the first file gives it, as elastix's do.
};

/** Shares the field's pixels. Throws an InputError that starts with `path` unless it is a finite displacement field. */
StoredTransform
FieldTransform(const Image & field, const std::string & path);

/** Reads ITK and elastix transform files and displacement fields as antsApplyTransforms does: a point goes through the
 * first one first, and "[FILE,1]" means a linear transform's inverse. A `dimension` of 0 accepts either. Failures are
 * InputErrors that name the file. `objects` stand in for the files of their names.
 */
StoredTransform
ReadTransforms(const std::vector<std::string> &               arguments,
               int                                            dimension,
               const std::map<std::string, StoredTransform> & objects = {});

/** The file that such an argument names. */
std::string
PathOfTransform(const std::string & argument);

/** As a composite or, in a .mat file, which cannot hold one, as its only step. */
void
WriteTransform(const StoredTransform & transform, const std::filesystem::path & path, int threads);
} // namespace clreg
