#include "Batch/Submit.h"

#include "Device.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t MostSlices = 65535;    // Of a launch, on NVIDIA's devices.
constexpr std::ptrdiff_t FreePadding = 1 << 20; // So many idle work-items take less time than another launch.

/** Calls whose rows follow each other in the table. */
struct SharedLaunch
{
  const Call *   first;
  LaunchRange    range; ///< The largest of theirs.
  int            start;
  int            rowBytes;
  int            callers = 0;
  std::ptrdiff_t ownItems = 0;

  // Returns false if the call is better off in a launch of its own.
  bool
  Add(const LaunchRange & own)
  {
    const Extent         most{ std::max(range.count.x, own.count.x), std::max(range.count.y, own.count.y),
                       std::max(range.count.z, own.count.z) };
    const std::ptrdiff_t itemsEach = own.countsGroups ? static_cast<std::ptrdiff_t>(first->kernel->groupItems) : 1;
    const std::ptrdiff_t items = ownItems + itemsEach * CountOf(own.count);
    const std::ptrdiff_t count = callers + 1;
    if (callers > 0 && (count * most.z > MostSlices || count * itemsEach * CountOf(most) > 2 * items + FreePadding))
    {
      return false;
    }
    range = { most, own.countsGroups, std::max(range.reads, own.reads) };
    ownItems = items;
    ++callers;
    return true;
  }
};

class TableWriter
{
public:
  TableWriter(Device & device, const ArgumentTable & table, const Checkpoint & checkpoint)
    : m_Device(device)
    , m_Memory(static_cast<cl_mem>(table.memory.get()))
    , m_MostBytes(table.bytes)
    , m_Checkpoint(checkpoint)
  {
  }

  // Rows grow from the table's start, and uploads follow them. A call that `joins` may share the last one's launch.
  void
  Add(const Call & call, const std::string & bytes, bool joins)
  {
    if (m_Rows.size() + m_Payloads.size() + call.rowBytes + call.payloadBytes > m_MostBytes)
    {
      Send();
    }
    if (!joins || m_Launches.empty() || !m_Launches.back().Add(call.range))
    {
      m_Launches.push_back({ &call, call.range, static_cast<int>(m_Rows.size()), static_cast<int>(call.rowBytes) });
      m_Launches.back().Add(call.range);
    }
    if (call.payloadBytes > 0)
    {
      m_Sources.emplace_back(m_Rows.size() + 2 * SlotBytes, m_Payloads.size()); // After the range and the target.
      m_Payloads.append(bytes, call.first + call.rowBytes, call.payloadBytes);
    }
    m_Rows.append(bytes, call.first, call.rowBytes);
  }

  void
  Send()
  {
    for (const auto & [slot, place] : m_Sources)
    {
      const cl_ulong offset = m_Rows.size() + place;
      std::memcpy(&m_Rows[slot], &offset, sizeof offset);
    }
    m_Rows += m_Payloads;
    m_Device.staging.Upload(1, m_Memory, 0, m_Rows.data(), m_Rows.size());
    for (const SharedLaunch & launch : m_Launches)
    {
      Launch(launch);
    }
    m_Rows.clear();
    m_Payloads.clear();
    m_Sources.clear();
    m_Launches.clear();
  }

private:
  void
  Launch(const SharedLaunch & launch)
  {
    const Call & call = *launch.first;
    m_Arguments.clear();
    for (std::size_t n = 0; n < call.buffers; ++n)
    {
      m_Arguments.push_back(
        { static_cast<const void *>(call.payloadBytes > 0 && n == 1 ? &m_Memory : &call.memories.at(n)),
          sizeof(cl_mem) });
    }
    m_Arguments.insert(m_Arguments.end(), { { static_cast<const void *>(&m_Memory), sizeof(cl_mem) },
                                            { &launch.start, sizeof(int) },
                                            { &launch.rowBytes, sizeof(int) },
                                            { &launch.range.count.z, sizeof(int) } });
    LaunchRange all = launch.range;
    all.count.z *= launch.callers;
    m_Device.launcher.Launch(*call.kernel, all, m_Arguments, MostLaunchItems, m_Checkpoint);
  }

  Device &           m_Device;
  cl_mem             m_Memory;
  std::size_t        m_MostBytes;
  const Checkpoint & m_Checkpoint;
  std::string        m_Rows;
  std::string        m_Payloads;
  std::vector<std::pair<std::size_t, std::size_t>>
                              m_Sources; // The slot that is to point at each payload, and its place.
  std::vector<SharedLaunch>   m_Launches;
  std::vector<KernelArgument> m_Arguments;
};
} // namespace

// The recording with the most calls left goes on, and takes along every other whose next call is like its own.
void
Submit(Device &                               device,
       const std::vector<const Recording *> & recordings,
       const ArgumentTable &                  table,
       const Checkpoint &                     checkpoint)
{
  TableWriter              writer(device, table, checkpoint);
  std::vector<std::size_t> left(recordings.size());
  std::transform(recordings.begin(), recordings.end(), left.begin(),
                 [](const Recording * one) { return one->calls.size(); });
  const auto nextOf = [&](std::size_t n) -> const Call &
  { return recordings[n]->calls[recordings[n]->calls.size() - left[n]]; };
  for (auto longest = std::max_element(left.begin(), left.end()); *longest > 0;
       longest = std::max_element(left.begin(), left.end()))
  {
    const Call & leader = nextOf(longest - left.begin());
    bool         joins = false;
    for (std::size_t n = 0; n < recordings.size(); ++n)
    {
      if (left[n] > 0 && nextOf(n).CanShareLaunchWith(leader))
      {
        writer.Add(nextOf(n), recordings[n]->bytes, std::exchange(joins, true));
        --left[n];
      }
    }
  }
  writer.Send();
}
} // namespace clreg
