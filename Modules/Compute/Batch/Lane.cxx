#include "Batch/Lane.h"

#include "Device.h"

namespace clreg
{
namespace
{
constexpr std::size_t PartAlignment = 256;

cl_mem
MemoryOf(const Buffer & buffer)
{
  return static_cast<cl_mem>(buffer.get());
}
} // namespace

/** The deleter of a buffer in the arena. */
struct Lane::Part
{
  Lane *      lane;
  std::size_t first;
  std::size_t bytes;

  void
  operator()(void *) const
  {
    lane->m_Free.Add(first, first + bytes);
  }
};

Lane::Lane(Lockstep & lockstep, cl_mem arena, std::size_t number, std::size_t bytes)
  : m_Lockstep(lockstep)
  , m_Arena(arena)
{
  m_Free.Add(number * bytes, (number + 1) * bytes);
  m_Recording.lane = number;
}

Buffer
Lane::Allocate(std::size_t bytes)
{
  const std::size_t                rounded = (bytes / PartAlignment + 1) * PartAlignment;
  const std::optional<std::size_t> first = m_Free.Take(rounded);
  return first ? Buffer(m_Arena, Part{ this, *first, rounded }) : FromPool(bytes);
}

Buffer
Lane::FromPool(std::size_t bytes)
try
{
  return m_Lockstep.device.pool.Take(bytes, m_Lockstep.device.shared_from_this());
}
catch (const MemoryError &)
{
  throw CrowdedLane();
}

Buffer
Lane::Lasting(const Buffer & buffer)
{
  const Part * part = std::get_deleter<Part>(buffer);
  if (part == nullptr)
  {
    return buffer;
  }
  Buffer copy = FromPool(part->bytes);
  Copy(copy, 0, buffer, 0, part->bytes);
  return copy;
}

std::size_t
Lane::Use(const Buffer & buffer)
{
  if (MemoryOf(buffer) == m_Arena)
  {
    return std::get_deleter<Part>(buffer)->first;
  }
  if (buffer && std::find(m_Held.begin(), m_Held.end(), buffer) == m_Held.end())
  {
    m_Held.push_back(buffer);
  }
  return 0;
}

Launcher::BuiltKernel &
Lane::Built(const Kernel & kernel)
{
  const auto isIt = [&](const auto & one)
  { return one.first.name == kernel.name && one.first.options == kernel.options; };
  const auto known = std::find_if(m_Built.begin(), m_Built.end(), isIt);
  return *(known != m_Built.end() ? *known
                                  : m_Built.emplace_back(kernel, &m_Lockstep.device.launcher.Tested(kernel, true)))
            .second;
}

void
Lane::Launch(const Kernel & kernel, LaunchRange range, const std::vector<KernelArgument> & arguments)
{
  m_Recording.Begin(Built(kernel), range);
  for (const KernelArgument & argument : arguments)
  {
    argument.buffer != nullptr ? m_Recording.AddBuffer({ MemoryOf(*argument.buffer), Use(*argument.buffer) })
                               : m_Recording.AddValue(argument.value, argument.bytes);
  }
}

void
Lane::Copy(
  const Buffer & target, std::size_t targetOffset, const Buffer & source, std::size_t offset, std::size_t bytes)
{
  m_Recording.AddMove(Built(MoveKernel()), { MemoryOf(target), Use(target) + targetOffset },
                      { MemoryOf(source), Use(source) + offset }, bytes);
}

void
Lane::Write(int threads, const Buffer & target, const void * source, std::size_t bytes)
{
  if (bytes > MostSharedTransfer)
  {
    Wait();
    m_Lockstep.device.staging.Upload(threads, MemoryOf(target), Use(target), source, bytes);
    return;
  }
  m_Recording.AddUpload(Built(MoveKernel()), { MemoryOf(target), Use(target) }, source, bytes);
}

void
Lane::Read(int threads, void * target, const Buffer & source, std::size_t offset, std::size_t bytes)
{
  if (bytes > MostSharedTransfer)
  {
    Wait();
    m_Lockstep.device.staging.Download(threads, target, MemoryOf(source), Use(source) + offset, bytes);
  }
  else if (bytes > 0)
  {
    Wait({ false, target, { MemoryOf(source), Use(source) + offset }, bytes });
  }
}

void
Lane::Wait(const Lockstep::Wish & wish)
{
  m_Lockstep.Meet(m_Recording, wish);
  m_Recording.Clear();
  m_Held.clear();
}
} // namespace clreg
