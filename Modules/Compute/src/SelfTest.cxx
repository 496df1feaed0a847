#include "SelfTest.h"

#include "Compute/Text.h"
#include "ProgramCache.h"

#include <cmath>
#include <fstream>
#include <utility>

namespace clreg
{
namespace
{
constexpr const char * Passed = "passed";
constexpr const char * Differs = "differs from the CPU's result by ";
constexpr const char * Refuses = "refuses what the CPU can do";

thread_local bool IsInCheck = false;

const std::vector<const KernelCheck *> &
ChecksOf(const Program & program)
{
  // Never destroyed, like the checks.
  static const auto & byProgram = *[]
  {
    auto * checks = new std::map<std::string_view, std::vector<const KernelCheck *>>;
    for (const KernelCheck & check : KernelChecks())
    {
      for (const std::string & name : check.programs)
      {
        (*checks)[name].push_back(&check);
      }
    }
    return checks;
  }();
  const auto found = byProgram.find(program.name);
  return found != byProgram.end()
           ? found->second
           : throw std::logic_error(std::string("no check of the self-test names the program ") + program.name);
}
} // namespace

double
RelativeDifference(const std::vector<float> & actual, const std::vector<float> & expected)
{
  double error = actual.size() == expected.size() ? 0 : INFINITY;
  double length = 0;
  for (std::size_t n = 0; n < std::min(actual.size(), expected.size()); ++n)
  {
    error += std::pow(static_cast<double>(actual[n]) - expected[n], 2);
    length += std::pow(static_cast<double>(expected[n]), 2);
  }
  return std::sqrt(error / length);
}

bool
IsSelfTesting()
{
  return IsInCheck;
}

SelfTesting::SelfTesting(bool is)
  : m_Was(std::exchange(IsInCheck, is))
{
}

SelfTesting::~SelfTesting()
{
  IsInCheck = m_Was;
}

// A line of the file is a check's name, a tab, and its outcome. Lines are only added, and the last that is whole holds.
SelfTest::SelfTest(DeviceInfo device)
  : index(device.index)
  , m_Device(std::move(device))
  , m_IsOn(Environment("CLREG_SELF_TEST") != "0")
  , m_File(
      CacheFile("SelfTest",
                Joined({ m_Device.name, m_Device.platform, m_Device.version, m_Device.driver, KernelsDigest() }, "\n"),
                ".txt"))
{
  std::ifstream file(m_File);
  for (std::string line; std::getline(file, line);)
  {
    for (const KernelCheck & check : KernelChecks())
    {
      const std::string fault = line.substr(std::min(check.name.size() + 1, line.size()));
      const bool isWhole = fault == Passed || fault == Refuses || (fault.rfind(Differs, 0) == 0 && fault.back() == '%');
      if (isWhole && line == check.name + '\t' + fault)
      {
        m_Faults[check.name] = fault == Passed ? "" : fault;
      }
    }
  }
}

// A driver's error says nothing of its numbers, and may pass, so it is thrown and not remembered.
CheckResult
SelfTest::Run(const KernelCheck & check)
{
  const SelfTesting        testing(true);
  const std::vector<float> expected = check.run({ Backend::CPU, 1, {}, {} });
  CheckResult              result{ check.name, INFINITY, check.tolerance };
  try
  {
    result.difference = RelativeDifference(check.run({ Backend::OpenCL, 1, std::to_string(index), {} }), expected);
    result.fault = result.difference <= check.tolerance ? "" : Differs + Figure(100 * result.difference, 2) + "%";
  }
  catch (const InputError &)
  {
    result.fault = Refuses;
  }

  const std::scoped_lock lock(m_Mutex);
  m_Faults[check.name] = result.fault;
  std::error_code ignored;
  std::filesystem::create_directories(m_File.parent_path(), ignored);
  std::ofstream(m_File, std::ios::app) << check.name + '\t' + (result.fault.empty() ? Passed : result.fault) + '\n';
  return result;
}

bool
SelfTest::IsDone(const KernelCheck & check) const
{
  const std::scoped_lock lock(m_Mutex);
  return m_Faults.count(check.name) > 0;
}

void
SelfTest::RunOnce(const KernelCheck & check)
{
  if (!IsDone(check))
  {
    const std::scoped_lock lock(m_Running);
    if (!IsDone(check))
    {
      Run(check);
    }
  }
}

bool
SelfTest::GivesSameBitsInBatches()
{
  if (!m_IsOn || IsInCheck)
  {
    return true;
  }
  RunOnce(*std::find_if(KernelChecks().begin(), KernelChecks().end(),
                        [](const KernelCheck & one) { return one.name == BatchCheck; }));
  const std::scoped_lock lock(m_Mutex);
  return m_Faults.at(BatchCheck).empty();
}

void
SelfTest::Require(const Program & program)
{
  if (!m_IsOn || IsInCheck)
  {
    return;
  }
  for (const KernelCheck * check : ChecksOf(program))
  {
    RunOnce(*check);
  }
  if (const std::string failure = Failure(); !failure.empty())
  {
    throw SelfTestError(failure);
  }
}

std::vector<CheckResult>
SelfTest::RunAll()
{
  const std::scoped_lock   lock(m_Running);
  std::vector<CheckResult> results;
  for (const KernelCheck & check : KernelChecks())
  {
    try
    {
      results.push_back(Run(check));
    }
    catch (const DeviceError & error)
    {
      results.push_back({ check.name, 0, check.tolerance, {}, error.what() });
    }
  }
  return results;
}

std::string
SelfTest::Failure() const
{
  const std::scoped_lock lock(m_Mutex);
  const auto             failed = std::find_if(m_Faults.begin(), m_Faults.end(),
                                               [](const auto & done) { return !done.second.empty() && done.first != BatchCheck; });
  return !m_IsOn || failed == m_Faults.end()
           ? ""
           : m_Device.name + " failed its self-test with the driver " + m_Device.driver + ": '" + failed->first + "' " +
               failed->second + "; see `clreg devices --check`";
}
} // namespace clreg
