#pragma once

#include "Workflow/PairInputs.h"
#include "Workflow/ReportPictures.h"

#include <future>

namespace clreg
{
class OutputFolder;

/** One pair, from its inputs to its folder. */
class PairRegistration : public PairInputs
{
public:
  /** Reads and checks everything, the options' folder too if they have one. */
  PairRegistration(Context & context, RegisterOptions given);

  /** A `queue` registers the pair in place of the execution, which may mean waiting. */
  void
  Fit(Execution                                                           execution,
      const Setter<double> &                                              onProgress,
      const std::function<RegistrationResult(const RegistrationTask &)> & queue = {});

  /** The text of report.json, after a fit. Scores the landmarks and labels. */
  std::string
  Report(const Context & context) const;

  std::vector<PlanePictures>
  Planes(int threads) const;

  /** Writes the results whole or not at all. `report` is this pair's, and gets the time and the exported files. Returns
   * the arguments that give another program an export. */
  std::string
  Save(Context & context, const std::string & folder, bool hasPage, std::string & report) const;

  std::vector<std::pair<std::string, std::vector<std::string>>> ignoredKeys; ///< By parameter file.
  Image                                                         warped;
  RegistrationResult                                            result;
  std::size_t mostViewedVoxels = 2'000'000; ///< Of each image in the page, which so stays under 15 MB.

private:
  void
  ReadWhileDeviceOpens(Context & context);

  void
  ReadMethod(Context & context);

  void
  ReadGuidance(Context & context);

  OutputFolder
  Claimed(const Context & context, const std::string & folder) const;

  std::vector<Image> m_Channels; // Which the guidance views.
  std::future<void>  m_Opening;
  bool               m_IsQuickerOnCPU = false;
  double             m_ReadSeconds = 0;
  double             m_FitSeconds = 0;
  int                m_FitThreads = 0;
};

/** As Save, for a result whose inputs are gone: with no page and no export. */
void
SaveBareResult(Context &               context,
               const std::string &     folder,
               const StoredTransform & transform,
               const Image &           warped,
               const std::string &     report);
} // namespace clreg
