#include "BackendTest.h"
#include "Compute/System.h"
#include "Jobs.h"

#include <fstream>

namespace clreg::testing::CLREG_THIS_FILE
{
using Port = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Port);

TEST_P(Port, FindsThePhantomsMove)
{
  RegistrationSettings settings;
  settings.transform = TransformKind::Rigid;
  settings.quality = Quality::Fast;
  const Extent    size{ 28, 26, 24 };
  const JobResult result = RegistrationJob(size, settings).run(execution);
  EXPECT_EQ(result.report.used, GetParam());
  Values expected;
  for (const auto & row : PhantomMove().rows)
  {
    expected.insert(expected.end(), row.begin(), row.end());
  }
  EXPECT_TRUE(AllNear(Values(result.values.begin() + CountOf(size), result.values.end()), expected, 0.1));
}

TEST_P(Port, GivesTheSameBitsWithAnyNumberOfThreads)
{
  for (const Job & job : Filters({ 19, 14, 6 }))
  {
    EXPECT_TRUE(SameBits(job.run(execution).values, job.run({ GetParam(), 1, {}, {} }).values)) << job.name;
  }
}

TEST(System, KnowsItsMemoryAndFlushesFilesAndFolders)
{
  EXPECT_GT(PhysicalMemoryBytes(), 1U << 28U);
  const ScratchFolder folder;
  std::ofstream(folder / "file") << "text";
  EXPECT_NO_THROW(FlushToDisk(folder / "file"));
  EXPECT_NO_THROW(FlushToDisk(folder.path));
}
} // namespace clreg::testing::CLREG_THIS_FILE
