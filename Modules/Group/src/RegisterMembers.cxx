#include "Members.h"
#include "clregErrors.h"

#include <atomic>
#include <cmath>
#include <thread>
#include <utility>

namespace clreg
{
namespace
{
// Of the images of a batch, which are all held at once. Beyond it a device no longer waits for launches.
constexpr std::size_t MostBatchVoxels = std::size_t{ 1 } << 25U;

/** Adds up the members' shares, which any thread may tell, and passes the sum on from its own thread alone. */
class GroupProgress
{
public:
  GroupProgress(std::size_t members, const std::function<void(double)> & onProgress)
    : m_Members(static_cast<double>(members))
    , m_OnProgress(onProgress)
  {
  }

  std::function<void(double)>
  OfOneMember()
  {
    return [this, told = std::make_shared<std::int64_t>()](double share)
    {
      const std::int64_t own = std::max<std::int64_t>(std::llround(share * Whole), *told); // A member may start again.
      const std::int64_t sum = m_Done += own - std::exchange(*told, own);
      if (m_OnProgress && std::this_thread::get_id() == m_Thread)
      {
        m_OnProgress(static_cast<double>(sum) / Whole / m_Members);
      }
    };
  }

private:
  static constexpr double Whole = 1e6;

  double                              m_Members;
  const std::function<void(double)> & m_OnProgress;
  std::thread::id                     m_Thread = std::this_thread::get_id();
  std::atomic<std::int64_t>           m_Done = 0;
};

std::function<void()>
RegisterOnDevice(const Execution & device, const std::vector<MemberTask> & members)
{
  const auto                    warped = std::make_shared<std::vector<FloatImage>>(members.size());
  std::vector<RegistrationTask> tasks;
  for (const MemberTask & member : members)
  {
    FloatImage & image = (*warped)[tasks.size()];
    image = member.isWarped ? FloatImage{ { {}, member.fixed.image.region.size }, member.fixed.image.BufferToWorld() }
                            : image;
    tasks.push_back({ member.fixed, { member.moving.view, {}, member.name, {} }, member.settings, image.Output() });
    tasks.back().settings.outside = std::nan("");
  }
  return [device, members, warped, outcomes = RegisterBatch(device, tasks)]
  {
    for (std::size_t n = 0; n < members.size(); ++n)
    {
      members[n].finish(MemberOf(outcomes[n]), (*warped)[n], device, outcomes[n].result.report.backend);
      members[n].settings.onProgress(1);
    }
  };
}
} // namespace

GroupMember
MemberOf(const RegistrationOutcome & outcome)
try
{
  outcome.error ? std::rethrow_exception(outcome.error) : void();
  return { outcome.result.transform, outcome.result.report.verdict, outcome.result.report.reasons };
}
catch (const InputError & error)
{
  return FailedMember(error.what());
}

void
RegisterMembers(const std::vector<Execution> &                                devices,
                const std::vector<std::size_t> &                              order,
                const std::function<std::optional<MemberTask>(std::size_t)> & taskOf,
                const std::function<void(double)> &                           onProgress)
{
  GroupProgress progress(order.size(), onProgress);
  auto          next = order.begin();
  const auto    nextBatch = [&]() -> MemberWork
  {
    std::vector<MemberTask> batch;
    for (std::size_t voxels = 0;
         next != order.end() && voxels < MostBatchVoxels && batch.size() * devices.size() < order.size(); ++next)
    {
      if (std::optional<MemberTask> task = taskOf(*next))
      {
        voxels += task->fixed.image.region.Count() + task->moving.view.region.Count();
        task->settings.onProgress = progress.OfOneMember();
        batch.push_back(std::move(*task));
      }
    }
    return batch.empty() ? MemberWork() : [batch](const Execution & device) { return RegisterOnDevice(device, batch); };
  };
  ShareOut(devices, nextBatch);
}
} // namespace clreg
