#include "BackendTest.h"
#include "IO/Outputs.h"
#include "Workflow/Outputs.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace
{
std::function<int(const std::filesystem::path &)> OnFlush; // Returns an error number.
}

// Stands in for the C library's, in this program.
extern "C" int
fsync(int file) // NOLINT(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
{
  errno = OnFlush ? OnFlush(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file))) : 0;
  return errno != 0 ? -1 : static_cast<int>(syscall(SYS_fsync, file));
}

namespace clreg::testing::CLREG_THIS_FILE
{
TEST(Flushing, ResultsReachTheDiskBeforeTheirNamesAndTheReportLast)
{
  const ScratchFolder      folder;
  std::vector<std::string> flushes;
  const auto               write = [&]
  {
    WriteTogether(folder.path, {},
                  [](const std::filesystem::path & scratch)
                  {
                    WriteText(scratch / "report.json", "{}");
                    WriteText(scratch / "warped.nii", "voxels");
                  });
  };
  const auto has = [&](const char * name) { return std::filesystem::exists(folder / name); };
  OnFlush = [](const std::filesystem::path &) { return EIO; };
  EXPECT_TRUE(ThrowsWith<std::runtime_error>("cannot write here", write));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path));
  OnFlush = [&](const std::filesystem::path & path)
  {
    flushes.push_back(std::string(std::filesystem::is_directory(path) ? "folder" : "file") +
                      (has("warped.nii") ? ", image" : "") + (has("report.json") ? ", report" : ""));
    return 0;
  };
  write();
  OnFlush = {};
  EXPECT_EQ(flushes, (std::vector<std::string>{ "file", "file", "folder, image", "folder, image, report" }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
