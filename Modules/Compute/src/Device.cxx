#include "Device.h"

#include "Compute/Text.h"

namespace clreg
{
namespace
{
std::string
Megabytes(std::size_t bytes)
{
  return std::to_string((bytes + (1U << 20U) - 1) >> 20U) + " MB";
}

// Forced inlining turns a struct argument into a byte copy, and Mesa 25.0 drops stores that only such a copy reads.
std::string
BuildOptionsFor(const DeviceInfo & info)
{
  return info.platform == "rusticl" ? "-Dalways_inline=unused " : "";
}

cl_context
CreateContext(cl_platform_id platform, cl_device_id device)
{
  const std::array<cl_context_properties, 3> properties{ CL_CONTEXT_PLATFORM,
                                                         reinterpret_cast<cl_context_properties>(platform), 0 };
  return CLREG_CREATE(clCreateContext, properties.data(), 1, &device, nullptr, nullptr);
}
} // namespace

Device::Device(cl_platform_id platform, cl_device_id device, DeviceInfo description, std::shared_ptr<SelfTest> test)
  : m_Context(CreateContext(platform, device))
  , info(std::move(description))
  , selfTest(std::move(test))
  , queue(m_Context.get(), device, LogLevel() >= 2)
  , launcher(m_Context.get(), device, queue, *selfTest, BuildOptionsFor(info), LogLevel() >= 2)
  , pool([this](std::size_t bytes) { return Allocate(bytes); },
         [this](void * memory, std::size_t bytes) { Release(memory, bytes); },
         info.memoryBytes / 4)
  , staging(m_Context.get(), queue)
{
}

std::size_t
Device::AllowedBytes() const
{
  const std::string text = Environment("CLREG_DEVICE_MEMORY_MB");
  if (text.empty() || IsSelfTesting())
  {
    return info.memoryBytes;
  }
  if (text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos)
  {
    throw InputError("CLREG_DEVICE_MEMORY_MB: '" + text + "' is not a whole number of megabytes");
  }
  return std::min<std::size_t>(info.memoryBytes, std::stoull(text) << 20U);
}

void
Device::CheckRoomFor(std::size_t bytes, std::size_t largestBufferBytes) const
{
  if (largestBufferBytes > info.largestBufferBytes)
  {
    throw MemoryError("a buffer of " + Megabytes(largestBufferBytes) + " is larger than " + info.name + " allows");
  }
  if (bytes > AllowedBytes())
  {
    throw MemoryError("the job needs at least " + Megabytes(bytes) + ", more memory than is allowed on " + info.name);
  }
}

void *
Device::Allocate(std::size_t bytes)
{
  CheckRoomFor(m_AllocatedBytes + bytes, bytes);
  cl_mem memory = CLREG_CREATE(clCreateBuffer, m_Context.get(), CL_MEM_READ_WRITE, bytes, nullptr);
  m_AllocatedBytes += bytes;
  return memory;
}

void
Device::Release(void * memory, std::size_t bytes)
{
  m_AllocatedBytes -= bytes;
  clReleaseMemObject(static_cast<cl_mem>(memory));
}
} // namespace clreg
