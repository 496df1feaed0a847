// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregErrors_h
#define clregErrors_h

#include <stdexcept>

namespace clreg
{
/** The caller's images, transforms or settings cannot be used. The message names which, and why. */
class InputError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/** OpenCL is missing or failed. The same job may still succeed on the CPU. */
class DeviceError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/** The job needs more of the device's memory than there is, or than CLREG_DEVICE_MEMORY_MB allows. */
class MemoryError : public DeviceError
{
public:
  using DeviceError::DeviceError;
};
} // namespace clreg

#endif
