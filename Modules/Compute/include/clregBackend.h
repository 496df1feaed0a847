// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregBackend_h
#define clregBackend_h

#include <functional>
#include <ostream>
#include <string>

namespace clreg
{
enum class Backend
{
  Auto,   ///< A GPU where one exists and pays, else the CPU. Never a CPU OpenCL device.
  OpenCL, ///< The best OpenCL device of any kind, or an error.
  CPU,    ///< Never touches OpenCL.
  ITK     ///< Only reported, when a stock class did the work.
};

/** "auto", "opencl", "cpu" or "itk". */
const char *
NameOf(Backend backend);

std::ostream &
operator<<(std::ostream & stream, Backend backend);

/** Accepts auto, opencl and cpu in any letter case. `origin` names the text's source in the InputError. */
Backend
ParseBackend(const std::string & name, const std::string & origin);

/** CLREG_BACKEND, or Auto. */
Backend
DefaultBackend();

/** Called often while an operation runs, from any of its threads. To stop the operation, it throws. */
using Checkpoint = std::function<void()>;

inline void
Pass(const Checkpoint & checkpoint)
{
  if (checkpoint)
  {
    checkpoint();
  }
}

/** Where an operation should run. */
struct Execution
{
  Backend     backend = Backend::Auto;
  int         threads = 1;
  std::string device; ///< An index or part of a name. Empty means CLREG_DEVICE, or else the best.
  std::string caller; ///< For the log.
  Checkpoint  checkpoint{};
  bool        isDeviceNamed = true; ///< False if `device` is only a share of the work, and not the user's choice.
};

/** Where it did run. */
struct BackendReport
{
  Backend     used = Backend::Auto;
  std::string device;
  std::string fallbackReason; ///< Why not on a GPU, unless the CPU was asked for.
};

/** CLREG_LOG as a number. */
int
LogLevel();

/** Writes the operation's line to stderr if CLREG_LOG is set, and tells `clreg run` of it. */
void
LogOperation(const std::string & caller, const BackendReport & report, const std::string & details);
} // namespace clreg

#endif
