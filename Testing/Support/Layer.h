#ifndef clregLayer_h
#define clregLayer_h

#include "BackendTest.h"

#include <cstddef>
#include <set>
#include <string>
#include <vector>

// An OpenCL layer between the library and the driver. The test program defines every function that the library calls,
// and passes the call on unless a Layer says otherwise.
namespace clreg::testing
{
enum class Fault
{
  Once,   ///< The call fails.
  Lost,   ///< It and all later calls fail.
  Delayed ///< A launch is accepted and never runs. The next wait fails.
};

/** What the devices claim to be. The layer holds the library to these limits. 0 leaves a limit as it is. */
struct Disguise
{
  bool        isGPU = true;
  bool        hasDoubles = true;
  std::size_t groupItems = 0;
  std::size_t localBytes = 0;
  std::size_t largestBufferBytes = 0;
  unsigned    computeUnits = 0;
  bool        isSelfTested = false;   ///< Otherwise only the job's own calls are seen.
  bool        cutsDriverList = false; ///< As CUDA's loader does to OCL_ICD_FILENAMES.
};

/** Closes the devices as it comes and as it goes, so that they are listed afresh. */
class Layer
{
public:
  explicit Layer(const Disguise & disguise = {});
  Layer(const Layer &) = delete;
  Layer &
  operator=(const Layer &) = delete;
  ~Layer();

  /** Fails the call with this number, counted from 0 and from now. */
  void
  Arm(std::size_t call, Fault fault) const;

  /** Ends any fault. Returns the functions called since Arm() or the last Disarm(), in order. */
  std::vector<std::string>
  Disarm() const;

  /** From now, each kernel but the `spared` runs this often, and later launches are dropped. */
  void
  RunEachKernelOnly(int times, const std::set<std::string> & spared = {}) const;

  /** From now, every float that is read from a device is this many times too large. */
  void
  Lie(float factor) const;

  /** From now, this kernel is accepted and never runs. */
  void
  Skip(const std::string & kernel) const;

  /** From now, this kernel gets zeros for its argument with this number. */
  void
  Blank(const std::string & kernel, unsigned argument) const;

  std::set<std::string>
  FailedFunctions() const;
  std::set<std::string>
  KernelsThatRan() const;

  /** Contexts, queues, buffers, programs, kernels and events that were made and not released. */
  static long
  LiveObjects();

private:
  ScopedVariable m_SelfTest;
};
} // namespace clreg::testing

#endif
