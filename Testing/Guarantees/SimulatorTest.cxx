#include "Jobs.h"
#include "Layer.h"
#include "clregErrors.h"

namespace clreg::testing
{
// Testing/Checks/memory.sh runs this under a simulator, which is too slow for the hundreds of launches of a fit.
TEST(Kernels, AllRunOnSmallInputs)
{
  const Layer layer;
  for (const Extent size : { Extent{ 9, 7, 5 }, Extent{ 19, 14, 1 } })
  {
    for (const Job & job : Filters(size))
    {
      layer.RunEachKernelOnly(100);
      EXPECT_EQ(job.run({ Backend::OpenCL, 1, {}, {} }).report.used, Backend::OpenCL) << job.name;
    }
  }
  for (const Job & job : RegistrationJobs({ 13, 12, 11 }))
  {
    layer.RunEachKernelOnly(1);
    // With most launches dropped, the last count of overlapping samples may be 0.
    try
    {
      job.run({ Backend::OpenCL, 1, {}, {} });
    }
    catch (const InputError & error)
    {
      EXPECT_STREQ(error.what(), "fixed and moving do not overlap");
    }
  }
  std::istringstream names(CLREG_KERNEL_NAMES);
  EXPECT_EQ(layer.KernelsThatRan(), std::set<std::string>(std::istream_iterator<std::string>(names), {}));
}
} // namespace clreg::testing
