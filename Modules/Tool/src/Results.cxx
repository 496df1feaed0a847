#include "Results.h"

#include "IO/Outputs.h"
#include "Terminal.h"

#include <algorithm>
#include <iostream>

namespace clreg
{
NamedImage::NamedImage(Image blank, std::filesystem::path file)
  : image(std::move(blank))
  , path(std::move(file))
  , warning(CheckImageFormat(path.string(), image))
{
}

void
SaveImages(const std::vector<NamedImage> & images, int threads)
{
  for (auto next = images.begin(); next != images.end();)
  {
    const std::filesystem::path folder = next->path.parent_path();
    WriteTogether(folder,
                  [&](const std::filesystem::path & scratch)
                  {
                    for (; next != images.end() && next->path.parent_path() == folder; ++next)
                    {
                      WithMessagesHeld([&] { WriteImage(next->image, scratch / next->path.filename(), threads); });
                    }
                  });
  }
  const auto warned =
    std::find_if(images.begin(), images.end(), [](const NamedImage & one) { return !one.warning.empty(); });
  if (warned != images.end())
  {
    Warn(warned->warning);
  }
}

bool
IsStandardOutput(const std::string & path)
{
  return path == "-" || path == "/dev/stdout";
}

void
SaveText(const std::string & text, const std::filesystem::path & path)
{
  if (IsStandardOutput(path.string()))
  {
    std::cout << text;
    return;
  }
  WriteTogether(path.parent_path(),
                [&](const std::filesystem::path & scratch) { WriteText(scratch / path.filename(), text); });
}

void
Warn(std::string message)
{
  std::replace(message.begin(), message.end(), '\n', ' ');
  std::cerr << (message.empty() ? "" : "clreg: warning: " + message + '\n');
}
} // namespace clreg
