#ifndef clregBackendTest_h
#define clregBackendTest_h

#include "Compute/Executor.h"
#include "Compute/Volume.h"
#include "DeviceList.h"

#include <cstdlib>
#include <filesystem>
#include <gtest/gtest.h>
#include <optional>
#include <random>

namespace clreg::testing
{
/** Tests that take minutes, or much memory, run in full only then. */
inline bool
WantsLongTests()
{
  return std::getenv("CLREG_LONG_TESTS") != nullptr;
}

/** Runs on each backend. Its executor has no fallback, so a pass means that this backend did the work. */
class BackendTest : public ::testing::TestWithParam<Backend>
{
protected:
  Execution               execution{ GetParam(), 3, {}, "test" };
  std::shared_ptr<Device> device = GetParam() == Backend::OpenCL ? OpenDevice(execution) : nullptr;
  Executor                executor{ device.get(), execution.threads };
  std::mt19937            random{ 2026 }; // NOLINT(cert-msc51-cpp): tests repeat.

  bool
  LacksDoubles() const
  {
    return executor.OnDevice() && !executor.Info().hasDoubles;
  }

  double
  Uniform(double low, double high)
  {
    return std::uniform_real_distribution(low, high)(random);
  }

  int
  Between(int low, int high)
  {
    return std::uniform_int_distribution(low, high)(random);
  }

  template <typename T = float>
  std::vector<T>
  Noise(std::size_t count, double low = 0, double high = 1)
  {
    std::vector<T> values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<T>(Uniform(low, high)); });
    return values;
  }

  /** From -1 to 1, in steps that 16-bit floats hold exactly. */
  std::vector<float>
  GradientNoise(std::size_t count)
  {
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<float>(Between(-2048, 2048)) / 2048; });
    return values;
  }

  /** Such values, as SplineTranspose takes them. */
  Buffer
  UploadGradients(const std::vector<float> & values)
  {
    std::vector<std::uint16_t> halves;
    for (const float value : values)
    {
      int        exponent = 0;
      const auto digits = static_cast<int>(2048 * std::frexp(std::abs(value), &exponent));
      halves.push_back(
        static_cast<std::uint16_t>(value == 0 ? 0 : (value < 0 ? 32768 : 0) + 1024 * (exponent + 13) + digits));
    }
    return executor.OnDevice() ? executor.Upload(halves) : executor.Upload(values);
  }

  /** Includes axes of one voxel, and rows longer than a block or a tile. */
  Extent
  AnySize(int trial)
  {
    return { trial % 5 == 4 ? 1 : Between(2, 80), Between(2, 40), trial % 3 == 2 ? 1 : Between(2, 12) };
  }

  Volume
  VolumeOf(const std::vector<float> & values, Extent size)
  {
    return { executor.Upload(values), size, {} };
  }

  std::vector<float>
  ValuesOf(const Volume & volume)
  {
    return executor.Download(volume.values, CountOf(volume.size));
  }

  /** Long sweeps are cut short elsewhere. */
  bool
  IsOnGPU() const
  {
    return executor.OnDevice() && executor.Info().type != "cpu";
  }

  /** For many registrations of large images, which take minutes where OpenCL runs on the CPU. */
  bool
  IsTooSlow() const
  {
    return executor.OnDevice() && !IsOnGPU() && !WantsLongTests();
  }

  static constexpr const char * TooSlow =
    "this takes minutes on an OpenCL device that is no GPU; CLREG_LONG_TESTS=1 runs it";
};

#define CLREG_TEST_ON_BOTH_BACKENDS(Suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(clreg::Backend::CPU, clreg::Backend::OpenCL), \
                           ::testing::PrintToStringParamName())

inline bool
DeviceHasDoubles()
{
  return ListDevices().empty() || ListDevices().front().hasDoubles;
}

/** The test goes on, and may still fail. */
inline void
NoteSkippedDoubles()
{
  GTEST_SKIP() << "The device has no doubles, so the cases that need them are left out.";
}

/** Runs a case that a device without doubles may refuse, if it says so. */
#define CLREG_GIVEN_DOUBLES(...)                                                                              \
  try                                                                                                         \
  {                                                                                                           \
    __VA_ARGS__;                                                                                              \
  }                                                                                                           \
  catch (const std::exception & error)                                                                        \
  {                                                                                                           \
    if (DeviceHasDoubles() || std::string(error.what()).find("has no double precision") == std::string::npos) \
    {                                                                                                         \
      throw;                                                                                                  \
    }                                                                                                         \
    NoteSkippedDoubles();                                                                                     \
  }

/** Sets an environment variable until it goes out of scope. */
class ScopedVariable
{
public:
  ScopedVariable(const char * name, const std::string & value)
    : m_Name(name)
  {
    if (const char * old = std::getenv(name))
    {
      m_Old = old;
    }
    Set(value.c_str());
  }

  ScopedVariable(const ScopedVariable &) = delete;
  ScopedVariable &
  operator=(const ScopedVariable &) = delete;
  ~ScopedVariable() { Set(m_Old ? m_Old->c_str() : nullptr); }

private:
  void
  Set(const char * value) const
  {
#ifdef _WIN32
    _putenv_s(m_Name, value != nullptr ? value : "");
#else
    value != nullptr ? setenv(m_Name, value, 1) : unsetenv(m_Name);
#endif
  }

  const char *               m_Name;
  std::optional<std::string> m_Old;
};

class ScratchFolder
{
public:
  explicit ScratchFolder(const std::string & prefix = "clreg test ")
    : path(std::filesystem::temp_directory_path() / (prefix + std::to_string(std::random_device{}())))
  {
    std::filesystem::create_directory(path);
  }
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &
  operator=(const ScratchFolder &) = delete;

  ~ScratchFolder()
  {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string
  operator/(const std::string & name) const
  {
    return (path / name).string();
  }

  const std::filesystem::path path;
};

template <typename TError, typename TAction>
::testing::AssertionResult
ThrowsWith(const std::string & words, TAction && action)
{
  try
  {
    action();
  }
  catch (const TError & error)
  {
    return ::testing::AssertionResult(std::string(error.what()).find(words) != std::string::npos) << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

template <typename TActual, typename TExpected>
::testing::AssertionResult
AllNear(const std::vector<TActual> & actual, const std::vector<TExpected> & expected, double tolerance)
{
  if (actual.empty() || actual.size() != expected.size())
  {
    return ::testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (std::size_t n = 0; n < actual.size(); ++n)
  {
    if (!(std::abs(static_cast<double>(actual[n]) - static_cast<double>(expected[n])) <= tolerance))
    {
      return ::testing::AssertionFailure() << "value " << n << " is " << +actual[n] << ", not " << +expected[n];
    }
  }
  return ::testing::AssertionSuccess();
}
} // namespace clreg::testing

#endif
