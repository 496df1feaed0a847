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

  const auto carryOver = [&](Execution device, std::size_t n, const HeldImage & atlas,
                             const Labels & map) -> std::function<void()>
  {
    FloatImage    values{ target.region, target.indexToWorld };
    BackendReport backend;
    GroupMember & member = report.members[n] =
      RegisteredMember(device, image, { atlas.view, {}, atlases.names[n], {} }, method, &values, backend);
    if (!member.IsUsable())
    {
      return [] {};
    }
    member.correlation = PairMoments(host, target.pixels, values.pixels).correlation;
    const auto one = std::make_shared<WarpedAtlas>(
      WarpedAtlas{ std::move(values.pixels), std::vector<std::uint16_t>(target.region.Count()) });
    device.backend = backend.used;
    Resample(device, { map.places.data(), PixelType::UInt16, map.grid.region, map.grid.indexToWorld }, member.transform,
             { one->labels.data(), PixelType::UInt16, target.region, target.indexToWorld },
             { Interpolation::Label, true, {} });
    return [&, one, backend]
    {
      NoteBackend(report.backend, backend);
      warped.push_back(std::move(*one));
    };
  };
  ShareOut(devices, order,
           [&](std::size_t n) -> MemberWork
           {
             if (settings.onProgress)
             {
               settings.onProgress(0.8 * static_cast<double>(n) / static_cast<double>(count));
             }
             try
             {
               return [&carryOver, n, atlas = atlases.read(n),
                       map = Renumbered({ labels.read(n).view, labels.names[n] }, labels.names[n], known)](
                        const Execution & device) { return carryOver(device, n, atlas, map); };
             }
             catch (const InputError & error)
             {
               report.members[n] = FailedMember(error.what());
               return [](const Execution &) { return [] {}; };
             }
           });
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
