#pragma once

#include "Workflow/Context.h"
#include "Workflow/RegisterOptions.h"

namespace clreg
{
/** A transform, and what other programs' formats need beside it. */
struct Conversion
{
  StoredTransform      transform;
  std::optional<Image> fixed;
  std::string          fixedName;
  std::optional<Image> moving;
  std::string          movingName;

  // For transformix.
  int    interpolationOrder = 1;
  double outside = 0;

  /** Throws an InputError if the format, in a file of this name, cannot hold the transform or lacks an image. */
  void
  Check(ExportFormat format, const std::filesystem::path & path, bool deforms) const;

  /** Writes into `scratch` what is bound for `path`. */
  void
  Write(Context &                     context,
        ExportFormat                  format,
        const std::filesystem::path & scratch,
        const std::filesystem::path & path) const;
};
} // namespace clreg
