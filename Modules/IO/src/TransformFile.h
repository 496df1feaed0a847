#ifndef clregTransformFile_h
#define clregTransformFile_h

#include "clregChain.h"

#include <filesystem>
#include <string>

namespace clreg
{
struct StoredTransform
{
  int   dimension = 0;
  Chain chain;
};

/** Reads ITK transform files and displacement fields as antsApplyTransforms does: a point goes through the first one
 * first, and "[FILE,1]" means a linear transform's inverse. A `dimension` of 0 accepts either. Failures are InputErrors
 * that name the file.
 */
StoredTransform
ReadTransforms(const std::vector<std::string> & arguments, int dimension);

/** The files that such arguments name. */
std::vector<std::string>
PathsOfTransforms(const std::vector<std::string> & arguments);

void
WriteTransform(const StoredTransform & transform, const std::filesystem::path & path, int threads);
} // namespace clreg

#endif
