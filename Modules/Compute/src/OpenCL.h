#pragma once

#include "clregErrors.h"

#ifdef __APPLE__
#  include <OpenCL/opencl.h>
#else
#  include <CL/cl.h>
#endif

#include <memory>
#include <string>
#include <vector>

// The C interface with every status checked. opencl.hpp leaves some unchecked, and then reads what never arrived.
namespace clreg
{
/** A call to the driver failed. */
class DriverError : public DeviceError
{
public:
  using DeviceError::DeviceError;
};

inline void
Check(cl_int status, const char * function)
{
  if (status != CL_SUCCESS)
  {
    throw DriverError(std::string(function) + " failed with OpenCL error " + std::to_string(status));
  }
}

#define CLREG_CALL(function, ...) ::clreg::Check(function(__VA_ARGS__), #function)

template <auto VRelease>
struct Releaser
{
  template <typename THandle>
  void
  operator()(THandle handle) const
  {
    VRelease(handle);
  }
};

template <typename THandle, auto VRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<THandle>, Releaser<VRelease>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;

/** For the functions that return their result, and whose last argument takes the status. */
#define CLREG_CREATE(function, ...)                     \
  [&]                                                   \
  {                                                     \
    cl_int     status = CL_SUCCESS;                     \
    const auto result = function(__VA_ARGS__, &status); \
    ::clreg::Check(status, #function);                  \
    return result;                                      \
  }()

/** Asks a clGet...Info function for a number, a string or a vector. */
template <typename TValue, typename TQuery, typename... TKeys>
TValue
Ask(const char * name, TQuery query, TKeys... keys)
{
  TValue value{};
  if constexpr (std::is_arithmetic_v<TValue>)
  {
    Check(query(keys..., sizeof(value), &value, nullptr), name);
  }
  else
  {
    std::size_t bytes = 0;
    Check(query(keys..., 0, nullptr, &bytes), name);
    value.resize(bytes / sizeof(value[0]));
    Check(query(keys..., bytes, value.data(), nullptr), name);
    if constexpr (std::is_same_v<TValue, std::string>)
    {
      value.resize(std::char_traits<char>::length(value.c_str()));
    }
  }
  return value;
}

#define CLREG_ASK(Value, function, ...) ::clreg::Ask<Value>(#function, function, __VA_ARGS__)

template <typename TValue = std::string>
TValue
AskDevice(cl_device_id device, cl_device_info key)
{
  return CLREG_ASK(TValue, clGetDeviceInfo, device, key);
}
} // namespace clreg
