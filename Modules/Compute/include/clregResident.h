// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregResident_h
#define clregResident_h

#include <cstddef>
#include <memory>

namespace clreg
{
class Device;

/** Pixels that stay on a backend between operations. They never change once written, so copies may share them. */
struct Resident
{
  std::shared_ptr<void> buffer;           ///< Empty if there are none.
  Device *              device = nullptr; ///< Null for host memory.

  /** Throws a DeviceError if the device fails. */
  void
  CopyTo(void * target, std::size_t bytes, int threads) const;

  /** Whether the device has failed since, so that the pixels may be out of reach. */
  bool
  IsInDoubt() const;
};
} // namespace clreg

#endif
