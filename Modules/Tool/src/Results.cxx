#include "Results.h"

#include "Outputs.h"
#include "Terminal.h"

#include <iostream>

namespace clreg
{
void
SaveImage(const Image & image, const std::filesystem::path & path, const std::string & warning, int threads)
{
  WriteTogether(path.parent_path(), [&](const std::filesystem::path & scratch)
                { WithMessagesHeld([&] { WriteImage(image, scratch / path.filename(), threads); }); });
  if (!warning.empty())
  {
    std::cerr << "clreg: warning: " << warning << '\n';
  }
}

void
WarnOfUnreached(std::size_t unreached, std::size_t total, const std::string & things)
{
  std::cerr << "clreg: warning: " << unreached << " of " << total << " " << things
            << " have no inverse, and got the nearest estimate: the transform folds there, or leaves a gap at the edge "
               "of its domain\n";
}
} // namespace clreg
