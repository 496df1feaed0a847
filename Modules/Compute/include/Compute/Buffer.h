#pragma once

#include <memory>

namespace clreg
{
/** Shared memory of one backend: a host pointer or a cl_mem. An empty buffer reaches a kernel as a null pointer. */
using Buffer = std::shared_ptr<void>;

/** For buffers of the CPU backend only. */
template <typename T = float>
T *
HostData(const Buffer & buffer)
{
  return static_cast<T *>(buffer.get());
}
} // namespace clreg
