#include "Commands.h"
#include "IO/Outputs.h"
#include "Lanes.h"
#include "Results.h"
#include "SharedImages.h"
#include "Workflow/Resume.h"
#include "Workflow/Summary.h"
#include "clregErrors.h"

#include <atomic>
#include <iostream>

namespace clreg
{
namespace
{
/** Several threads each take a pair from its files to its results, and queue only for a lane. */
class Batch
{
public:
  Batch(const CommonOptions & common, const std::vector<CohortPair> & pairs)
    : outcomes(pairs.size())
    , m_Common(common)
    , m_Pairs(pairs)
    , m_Images(pairs)
    , m_Lanes(common.execution)
  {
    // Files take several times as long as a GPU does. More threads than these only hold more images.
    constexpr int                  mostPerLane = 8;
    const int                      threads = common.execution.threads;
    std::vector<std::future<void>> workers(std::clamp(threads / 2, 2 * m_Lanes.Count(), mostPerLane * m_Lanes.Count()));
    m_Common.execution.threads = std::max(threads / static_cast<int>(workers.size()), 1);
    std::generate(workers.begin(), workers.end(),
                  [this] { return std::async(std::launch::async, &Batch::Work, this); });
    std::for_each(workers.begin(), workers.end(), std::mem_fn(&std::future<void>::get));
  }

  std::vector<PairOutcome> outcomes;
  std::atomic<bool>        isAllDueToInput = true;

private:
  void
  Work()
  {
    for (std::size_t n = m_Next++; n < m_Pairs.size(); n = m_Next++)
    {
      bool wasFinished = false;
      try
      {
        const Json                inputs = InputsOf(m_Pairs[n].options);
        const std::optional<Json> finished = FinishedReport(m_Pairs[n].options, inputs);
        wasFinished = finished.has_value();
        outcomes[n].report = finished ? *finished : Run(m_Pairs[n], inputs);
      }
      catch (const InputError & error)
      {
        outcomes[n].error = error.what();
      }
      catch (const std::exception & error)
      {
        outcomes[n].error = dynamic_cast<const std::bad_alloc *>(&error) != nullptr ? "out of memory" : error.what();
        isAllDueToInput = false;
      }
      m_Images.Release(m_Pairs[n]);
      Announce(m_Pairs[n], outcomes[n], wasFinished);
    }
  }

  Json
  Run(const CohortPair & pair, const Json & inputs)
  {
    const auto        read = [this](const std::string & path) { return m_Images.Read(path); };
    const PairContext context{ read,
                               read,
                               [](const std::function<void()> & work) { work(); },
                               [this](const Fit & fit) { return m_Lanes.Run(fit); },
                               { { InputsField, inputs } } };
    return RegisterPair(m_Common.execution, pair.options, context).report;
  }

  void
  Announce(const CohortPair & pair, const PairOutcome & outcome, bool wasFinished)
  {
    const std::scoped_lock lock(m_Printing);
    ++m_Done;
    if (!m_Common.quiet)
    {
      std::cout << m_Done << '/' << m_Pairs.size() << "  " << pair.name << "  " << outcome.Status()
                << (wasFinished ? ", from an earlier run\n" : "\n") << std::flush;
    }
    Warn(outcome.Message().empty() ? "" : pair.name + ": " + outcome.Message());
  }

  CommonOptions                   m_Common;
  const std::vector<CohortPair> & m_Pairs;
  SharedImages                    m_Images;
  Lanes                           m_Lanes;
  std::atomic<std::size_t>        m_Next = 0;
  std::mutex                      m_Printing;
  std::size_t                     m_Done = 0;
};
} // namespace

void
RunBatch(const CommonOptions & common, const std::string & manifest, const RegisterOptions & options)
{
  const std::filesystem::path folder = options.folder;
  CheckOutput(folder / SummaryName, { manifest });
  CheckOutput(folder / IndexName, { manifest });
  const auto [pairs, warning] = ReadManifest(manifest, options);
  Warn(warning);
  const Batch batch(common, pairs);
  WriteSummary(options.folder, pairs, batch.outcomes);

  const std::string tally = Tally(batch.outcomes) + "; see " + (folder / IndexName).string();
  if (std::any_of(batch.outcomes.begin(), batch.outcomes.end(),
                  [](const PairOutcome & one) { return one.report.is_null(); }))
  {
    batch.isAllDueToInput ? throw InputError(manifest + ": " + tally)
                          : throw std::runtime_error(manifest + ": " + tally);
  }
  std::cout << (common.quiet ? "" : tally + '\n');
}
} // namespace clreg
