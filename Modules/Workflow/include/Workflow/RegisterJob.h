#ifndef clregRegisterJob_h
#define clregRegisterJob_h

#include "IO/PointFile.h"
#include "IO/TransformFile.h"
#include "Workflow/RegisterOptions.h"

#include <map>

namespace clreg
{
/** What the options' names stand for: files, or Python's objects. Images are asked for from several threads. */
struct Sources
{
  std::function<Image(const std::string &)>                                       image;
  std::function<StoredTransform(const std::string &, int dimension)>              transform;
  std::function<std::vector<Vector>(const std::string &, int, const AffineMap &)> points = ReadPointFile;
};

/** Everything that a registration reads, checked before the work starts. */
struct RegisterJob
{
  /** `grid` is the fixed image's header. */
  RegisterJob(const RegisterOptions & options, const Image & grid, const Sources & sources);

  /** Throws an InputError if the type cannot hold the value beyond the image. */
  Image
  BlankResult(const RegisterOptions & options) const;

  RegistrationResult
  Run(Execution                           execution,
      const RegisterOptions &             options,
      const Image &                       warped,
      const std::function<void(double)> & onProgress) const;

  std::map<std::string, Image> images; ///< By path.
  RegistrationSettings         settings;
  WarpOptions                  warp; ///< The options', or else the last parameter file's.
  std::vector<Vector>          fixedPoints;
  std::vector<Vector>          movingPoints;
  std::vector<std::string>     transformFiles; ///< With those that the initial transform names.
  std::vector<std::string>     warnings;

  /** By parameter file. */
  std::vector<std::pair<std::string, std::vector<std::string>>> ignoredKeys;

private:
  void
  ReadImages(const RegisterOptions & options, int dimension, const Sources & sources);
  void
  ReadParameters(const RegisterOptions & options);
};
} // namespace clreg

#endif
