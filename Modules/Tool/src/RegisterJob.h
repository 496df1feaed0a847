#ifndef clregRegisterJob_h
#define clregRegisterJob_h

#include "Commands.h"
#include "ImageFile.h"

namespace clreg
{
/** Everything that `clreg register` reads, checked before the work starts. */
struct RegisterJob
{
  /** `grid` is the fixed image's header. */
  RegisterJob(const RegisterOptions & options, const Image & grid);

  RegistrationImage
  Side(const std::string & image, const std::string & mask) const;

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
  ReadImages(const RegisterOptions & options, int dimension);
  void
  ReadParameters(const RegisterOptions & options);
};
} // namespace clreg

#endif
