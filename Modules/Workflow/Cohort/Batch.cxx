#include "Cohort/Batch.h"
#include "Cohort/DevicePool.h"
#include "Cohort/SharedImages.h"
#include "Workflow/PairRegistration.h"
#include "clregErrors.h"

#include <atomic>

namespace clreg
{
// Several threads each take a pair from its files to its results, and queue only for a device, which takes all that
// wait.
void
RunBatch(Context & context, const std::string & manifest, const RegisterOptions & options)
{
  const std::vector<CohortPair> pairs = ReadCohort(context, manifest, options);
  SharedImages                  images(pairs);
  DevicePool                    devices(context.execution);
  // Files take several times as long as a GPU does. More threads than these only hold more images.
  constexpr int mostPerDevice = 8;
  const int workers = std::clamp(context.execution.threads / 2, 2 * devices.Count(), mostPerDevice * devices.Count());
  Context   ofPair;
  ofPair.execution = context.execution;
  ofPair.execution.threads = std::max(context.execution.threads / workers, 1);
  ofPair.spacing = context.spacing;
  ofPair.bases = context.bases;
  ofPair.overwrites = context.overwrites;
  ofPair.onWarning = context.onWarning;
  ofPair.readShared = [&images](const std::string & path) { return images.Read(path); };
  const auto fit = [&](PairRegistration & pair)
  { pair.Fit(context.execution, {}, [&devices](const RegistrationTask & task) { return devices.Register(task); }); };

  std::vector<PairOutcome> outcomes(pairs.size());
  std::atomic<std::size_t> next = 0;
  std::size_t              done = 0;
  std::mutex               telling;
  const auto               work = [&]
  {
    for (std::size_t n = next++; n < pairs.size(); n = next++)
    {
      outcomes[n] = RegisterOrResume(ofPair, pairs[n].options, fit);
      images.Release(pairs[n]);
      const auto [status, message] = StatusOf(outcomes[n]);
      const std::scoped_lock lock(telling);
      Tell(context.onSummary, std::to_string(++done) + '/' + std::to_string(pairs.size()) + "  " + pairs[n].name +
                                "  " + status + (outcomes[n].wasFinished ? ", from an earlier run\n" : "\n"));
      context.hasFailedVerdict = context.hasFailedVerdict || status == "failed";
      context.Warn(message.empty() ? "" : pairs[n].name + ": " + message);
    }
  };
  std::vector<std::future<void>> running(workers);
  std::generate(running.begin(), running.end(), [&work] { return std::async(std::launch::async, work); });
  std::for_each(running.begin(), running.end(), std::mem_fn(&std::future<void>::get));

  const std::string tally = WriteSummary(context, options.folder, pairs, outcomes) + "; see " +
                            (std::filesystem::path(options.folder) / IndexName).string();
  if (std::any_of(outcomes.begin(), outcomes.end(), [](const PairOutcome & one) { return one.report.empty(); }))
  {
    std::all_of(outcomes.begin(), outcomes.end(), std::mem_fn(&PairOutcome::blamesInput))
      ? throw InputError(manifest + ": " + tally)
      : throw std::runtime_error(manifest + ": " + tally);
  }
  Tell(context.onSummary, tally + '\n');
}
} // namespace clreg
