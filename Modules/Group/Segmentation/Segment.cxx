#include "clregSegment.h"

#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Group/Fusion.h"
#include "Members.h"
#include "Registration/Labels.h"

#include <numeric>

namespace clreg
{
namespace
{
// Numbers an atlas's labels by their places in `known`, from 1, which it adds to.
Labels
Renumbered(Labels labels, const std::string & name, std::vector<double> & known)
{
  if (labels.values.size() == 1)
  {
    throw InputError(name + " has no label but 0");
  }
  std::vector<std::uint16_t> numbers;
  for (const double value : labels.values)
  {
    const auto place = std::find(known.begin(), known.end(), value) - known.begin();
    if (place > static_cast<std::ptrdiff_t>(MostLabels))
    {
      throw InputError(name + " brings the atlases' labels to more than " + std::to_string(MostLabels));
    }
    known.insert(known.end(), place == known.end() - known.begin() ? 1 : 0, value);
    numbers.push_back(static_cast<std::uint16_t>(place + 1));
  }
  std::transform(labels.places.begin(), labels.places.end(), labels.places.begin(),
                 [&](std::uint16_t place) { return numbers[place]; });
  return labels;
}

void
StoreLabels(const std::vector<float> &      numbers,
            const std::vector<double> &     known,
            const OutputView &              output,
            std::map<double, std::size_t> & voxels)
{
  std::vector<std::size_t> counts(known.size());
  VisitPixelType(output.type,
                 [&](auto pixel)
                 {
                   for (std::size_t n = 0; n < numbers.size(); ++n)
                   {
                     const auto place = static_cast<std::size_t>(std::max(numbers[n] - 1, 0.0F));
                     static_cast<decltype(pixel) *>(output.pixels)[n] = static_cast<decltype(pixel)>(known[place]);
                     ++counts[place];
                   }
                 });
  for (std::size_t place = 1; place < known.size(); ++place)
  {
    voxels[known[place]] = counts[place];
  }
}
} // namespace

SegmentReport
SegmentByAtlases(const std::vector<Execution> &                    devices,
                 const RegistrationImage &                         image,
                 const ImageGroup &                                atlases,
                 const ImageGroup &                                labels,
                 const SegmentSettings &                           settings,
                 const std::function<OutputView(double, double)> & placeFor)
{
  CheckGroup(atlases, 1, "atlases");
  const Executor           host(nullptr, devices[0].threads, devices[0].checkpoint);
  const FloatImage         target = FloatsOf(host, image.image);
  const std::size_t        count = atlases.names.size();
  SegmentReport            report;
  std::vector<double>      known{ 0 };
  std::vector<WarpedAtlas> warped;
  std::vector<std::size_t> order(count);
  RegistrationSettings     method;
  method.dimension = atlases.dimension;
  method.quality = settings.quality;
  report.members.resize(count);
  std::iota(order.begin(), order.end(), 0);

  const auto carryOver = [&](const Labels & map, GroupMember & member, FloatImage & values, const Execution & device)
  {
    member.correlation = PairMoments(host, target.pixels, values.pixels).correlation;
    WarpedAtlas & one =
      warped.emplace_back(WarpedAtlas{ std::move(values.pixels), std::vector<std::uint16_t>(target.region.Count()) });
    Resample(device, { map.places.data(), PixelType::UInt16, map.grid.region, map.grid.indexToWorld }, member.transform,
             { one.labels.data(), PixelType::UInt16, target.region, target.indexToWorld },
             { Interpolation::Label, true, {} });
  };
  const auto taskOf = [&](std::size_t n) -> std::optional<MemberTask>
  {
    try
    {
      const HeldImage atlas = atlases.read(n);
      const auto      map =
        std::make_shared<Labels>(Renumbered({ labels.read(n).view, labels.names[n] }, labels.names[n], known));
      const auto finish =
        [&, n, map](const GroupMember & member, FloatImage & values, Execution device, const BackendReport & backend)
      {
        report.members[n] = member;
        if (member.IsUsable())
        {
          device.backend = backend.used;
          NoteBackend(report.backend, backend);
          carryOver(*map, report.members[n], values, device);
        }
      };
      return MemberTask{ image, atlases.names[n], atlas, method, true, finish };
    }
    catch (const InputError & error)
    {
      report.members[n] = FailedMember(error.what());
      return {};
    }
  };
  RegisterMembers(devices, order, taskOf,
                  [&](double share) { settings.onProgress ? settings.onProgress(0.8 * share) : void(); });
  if (warped.empty())
  {
    throw InputError("no atlas can be used; " + atlases.names[0] + " failed: " + report.members[0].reasons.front());
  }

  Workload workload;
  workload.coreSeconds = 5e-7 * static_cast<double>(target.region.Count() * warped.size());
  workload.ignoresHistory = true;
  workload.details = std::to_string(warped.size()) + " atlases on " + SizeText(target.region.size);
  std::vector<float> numbers;
  NoteBackend(report.backend, RunOnBackend(devices[0], workload,
                                           [&](const Executor & executor)
                                           { numbers = FuseLabels(executor, target, warped, settings.weighsVotes); }));
  const auto [lowest, highest] = std::minmax_element(known.begin(), known.end());
  StoreLabels(numbers, known, placeFor(*lowest, *highest), report.voxels);
  return report;
}
} // namespace clreg
