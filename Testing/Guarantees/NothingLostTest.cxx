#include "Command.h"
#include "IO/ImageFile.h"
#include "Jobs.h"

#include <csignal>
#include <fstream>
#include <sys/wait.h>
#include <thread>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

class NothingLost : public ::testing::Test
{
protected:
  std::string
  Saved(AnyImage pixels) const
  {
    pixels.grid = {};
    WriteImage({ pixels.size.z > 1 ? 3 : 2, PixelKind::Scalar, pixels.Out(), {} }, inputs / "in.mha", 1);
    return inputs / "in.mha";
  }

  Files
  Results() const
  {
    Files files;
    for (const fs::directory_entry & entry : fs::directory_iterator(outputs.path))
    {
      files[entry.path().filename()] = entry.is_directory() ? "a folder" : ContentsOf(entry.path());
    }
    return files;
  }

  void
  MarkAsEarlier() const
  {
    for (const auto & [name, contents] : Results())
    {
      std::ofstream(outputs / name) << "an earlier " << name;
    }
  }

  /** A limit on the size of files stands for a disk that fills at that byte. */
  void
  ExpectEarlierResultsToOutliveAFullDisk(const Arguments & arguments, const std::string & file) const
  {
    ASSERT_EQ(RunClreg(arguments).status, 0);
    const std::size_t bytes = fs::file_size(outputs / file);
    MarkAsEarlier();
    const Files earlier = Results();
    for (const std::size_t limit : { std::size_t{ 200 }, bytes / 2, bytes - 1 })
    {
      const Outcome outcome = RunClregWithin("--fsize=" + std::to_string(limit), arguments);
      SCOPED_TRACE(file + " within " + std::to_string(limit) + ": " + outcome.errors);
      EXPECT_EQ(outcome.status, 1);
      EXPECT_NE(outcome.errors.find("cannot write here: File too large"), std::string::npos);
      EXPECT_TRUE(Results() == earlier);
    }
  }

  /** Sends the signal once the command has begun to write. */
  Outcome
  Interrupted(const Arguments & arguments, int signal) const
  {
    const auto isWriting = [this]
    {
      std::error_code ignored;
      return std::any_of(fs::directory_iterator(outputs.path), {},
                         [&](const fs::directory_entry & entry)
                         { return fs::exists(entry.path() / "out.nii", ignored); });
    };
    return RunProgram("clreg", arguments,
                      [&](int child)
                      {
                        siginfo_t ended{};
                        while (!isWriting() && waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                               ended.si_pid == 0)
                        {
                          std::this_thread::yield();
                        }
                        kill(child, signal);
                      });
  }

  const ScratchFolder  inputs;
  const ScratchFolder  outputs;
  const ScopedVariable backend{ "CLREG_BACKEND", "cpu" };
};
} // namespace

TEST_F(NothingLost, WhenTheDiskFillsUnderAnImageOfAnyFormat)
{
  const std::string image = Saved(Textured(PixelType::UInt8, { 160, 120, 1 }));
  for (const auto & [name, largest] : Files{ { "a.nii", "" },
                                             { "a.nii.gz", "" },
                                             { "a.hdr", "a.img" },
                                             { "a.mha", "" },
                                             { "a.mhd", "a.raw" },
                                             { "a.nrrd", "" },
                                             { "b.nhdr", "b.raw" },
                                             { "a.vtk", "" },
                                             { "a.tif", "" },
                                             { "a.png", "" },
                                             { "a.jpg", "" },
                                             { "a.bmp", "" } })
  {
    ExpectEarlierResultsToOutliveAFullDisk({ "math", image, "add", "1", "--type", "uint8", "-o", outputs / name },
                                           largest.empty() ? name : largest);
  }
}

TEST_F(NothingLost, WhenTheDiskFillsUnderARegistration)
{
  const std::string image = Saved(Textured(PixelType::UInt8, { 40, 36, 1 }));
  for (const Arguments & more :
       { Arguments{ "--no-html" }, Arguments{ "--export", "ants" }, Arguments{ "--export", "elastix" } })
  {
    Arguments arguments{ "register", image, image, "-o", outputs.path, "--overwrite" };
    arguments.insert(arguments.end(), more.begin(), more.end());
    fs::remove(outputs / "report.json");
    ExpectEarlierResultsToOutliveAFullDisk(arguments, "transform.h5");
  }
}

TEST_F(NothingLost, WhenTheCommandIsStoppedOrKilledAsItWrites)
{
  const std::string image = Saved(Textured(PixelType::Float32, { 256, 256, 128 }));
  const Arguments   arguments{ "math", image, "add", "1", "-o", outputs / "out.nii.gz", "--threads", "1" };
  std::ofstream(outputs / "out.nii.gz") << "an earlier result";
  const Files earlier = Results();
  const auto  before = std::signal(SIGINT, SIG_DFL); // A job in the background inherits it as ignored.
  for (const int signal : { SIGINT, SIGTERM })
  {
    EXPECT_EQ(Interrupted(arguments, signal).status, 128 + signal);
    EXPECT_TRUE(Results() == earlier);
  }
  std::signal(SIGINT, before);
  EXPECT_EQ(Interrupted(arguments, SIGKILL).status, 128 + SIGKILL);
  EXPECT_EQ(ContentsOf(outputs / "out.nii.gz"), "an earlier result");
}

TEST_F(NothingLost, WhenAnOutputIsAnInputUnderAnotherNameOrCannotBeWritten)
{
  const std::string image = Saved(Textured(PixelType::UInt8, { 16, 12, 1 }));
  const std::string before = ContentsOf(image);
  fs::create_symlink(image, outputs / "link.mha");
  fs::create_hard_link(image, outputs / "same.mha");
  std::ofstream(outputs / "slices.mhd")
    << "NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = data.raw\n";
  std::ofstream(outputs / "data.raw") << "abcd";
  for (const auto & [input, output] : { std::pair(image, outputs / "link.mha"),
                                        { image, outputs / "same.mha" },
                                        { outputs / "slices.mhd", outputs / "data.mhd" },
                                        { image, image + "/below.mha" } })
  {
    EXPECT_EQ(RunClreg({ "math", input, "add", "1", "-o", output }).status, 2) << output;
  }
  EXPECT_EQ(ContentsOf(image), before);
  EXPECT_EQ(ContentsOf(outputs / "data.raw"), "abcd");
  // The images do not exist, so the folder was looked at first.
  EXPECT_NE(RunClreg({ "register", "a.nii", "b.nii", "-o", image + "/below" }).errors.find("cannot write here"),
            std::string::npos);
}
} // namespace clreg::testing::CLREG_THIS_FILE
