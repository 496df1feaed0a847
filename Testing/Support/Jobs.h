#ifndef clregJobs_h
#define clregJobs_h

#include "Views.h"
#include "clregRegistration.h"

// One seeded example of every operation, for properties that all must have.
namespace clreg::testing
{
struct JobResult
{
  BackendReport report;
  Values        values;
};

struct Job
{
  std::string                                 name;
  std::function<JobResult(const Execution &)> run;
};

/** Those that can go in pieces. */
std::vector<Job>
LocalJobs(Extent size);

/** Those that need a whole image at once. */
std::vector<Job>
GlobalJobs(Extent size);

/** Demons, SyN and N4. Auto takes them for `estimate` iterations long, but they stop after one or two. */
std::vector<Job>
IterativeJobs(Extent size, std::size_t estimate = 1);

std::vector<Job>
Filters(Extent size);

Job
ResampleJob(const std::string &      name,
            const AnyImage &         input,
            const Chain &            chain,
            const AnyImage &         output,
            const ResampleSettings & settings);

AffineMap
PhantomMove();

/** Of a phantom and the same under that map. The values are the warped image and the transform's parameters. */
Job
RegistrationJob(Extent size, const RegistrationSettings & settings);

/** One for each metric. */
std::vector<Job>
RegistrationJobs(Extent size);

/** A texture from 0 to 200 with noise, about the world's origin. */
AnyImage
Textured(PixelType type, Extent size, int channels = 1);

/** Of floats, up to `largest`, on such an image's grid. */
DisplacementField
SmoothField(Extent size, double largest);

::testing::AssertionResult
SameBits(const Values & actual, const Values & expected);
} // namespace clreg::testing

#endif
