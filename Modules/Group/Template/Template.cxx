#include "clregTemplate.h"

#include "Members.h"
#include "Template/MeanShape.h"
#include "clregErrors.h"

#include <cmath>
#include <numeric>

namespace clreg
{
namespace
{
/** What tells images apart whatever their order. */
struct Traits
{
  double      logRoom = 0;
  double      logContrast = 0; // Their deviation over their mean above the lowest value.
  double      mean = 0;
  std::size_t member = 0;
};

// The most typical first. Sums go in this order, so the result does not depend on the caller's.
std::vector<std::size_t>
ByTypicality(std::vector<Traits> all)
{
  const auto medianOf = [&](double Traits::*trait)
  {
    std::vector<double> values(all.size());
    std::transform(all.begin(), all.end(), values.begin(), std::mem_fn(trait));
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  };
  const auto rankOf = [room = medianOf(&Traits::logRoom), contrast = medianOf(&Traits::logContrast)](const Traits & one)
  { return std::tuple(std::abs(one.logRoom - room) + std::abs(one.logContrast - contrast), one.logRoom, one.mean); };
  std::stable_sort(all.begin(), all.end(), [&](const Traits & a, const Traits & b) { return rankOf(a) < rankOf(b); });
  std::vector<std::size_t> order(all.size());
  std::transform(all.begin(), all.end(), order.begin(), std::mem_fn(&Traits::member));
  return order;
}

/** The mean of images whose values are first brought to the group's mean and deviation. */
class MeanAppearance
{
public:
  MeanAppearance(const Executor & host, std::size_t voxels)
    : m_Host(host)
    , m_Sums(voxels)
    , m_Counts(voxels)
  {
  }

  void
  Add(const std::vector<float> & values)
  {
    const PairMoments moments(m_Host, values, values);
    if (moments.deviations[0] == 0)
    {
      return;
    }
    ++m_Images;
    m_Mean += (moments.means[0] - m_Mean) / m_Images;
    m_Deviation += (moments.deviations[0] - m_Deviation) / m_Images;
    const auto add = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (std::ptrdiff_t n = begin; n < end; ++n)
      {
        m_Sums[n] +=
          std::isfinite(values[n]) ? static_cast<float>((values[n] - moments.means[0]) / moments.deviations[0]) : 0;
        m_Counts[n] += std::isfinite(values[n]) ? 1 : 0;
      }
    };
    m_Host.ParallelFor(static_cast<std::ptrdiff_t>(values.size()), 65536, add);
  }

  /** NaN where no image reaches. */
  std::vector<float>
  Values() const
  {
    std::vector<float> values(m_Sums.size());
    std::transform(m_Sums.begin(), m_Sums.end(), m_Counts.begin(), values.begin(),
                   [this](float sum, float count)
                   { return count > 0 ? static_cast<float>(m_Mean + m_Deviation * sum / count) : NAN; });
    return values;
  }

private:
  const Executor &   m_Host;
  std::vector<float> m_Sums;
  std::vector<float> m_Counts;
  double             m_Images = 0;
  double             m_Mean = 0;
  double             m_Deviation = 0;
};

class TemplateBuild
{
public:
  TemplateBuild(const std::vector<Execution> & devices,
                const ImageGroup &             images,
                const TemplateSettings &       settings,
                TemplateState &                state)
    : m_Devices(devices)
    , m_Host(nullptr, devices[0].threads, devices[0].checkpoint)
    , m_Images(images)
    , m_Settings(settings)
    , m_State(state)
  {
    report.members.resize(images.names.size());
    state.starts.resize(images.names.size());
    std::vector<Traits> traits;
    for (std::size_t n = 0; n < images.names.size(); ++n)
    {
      try
      {
        traits.push_back(TraitsOf(n));
      }
      catch (const InputError & error)
      {
        report.members[n] = FailedMember(error.what());
      }
    }
    RequireTwo(traits.size());
    m_Order = ByTypicality(traits);
    if (state.rounds == 0)
    {
      state.image = FloatsOf(m_Host, images.read(m_Order[0]).view);
    }
  }

  void
  Round()
  {
    RegisterAll();
    std::vector<std::size_t>   order;
    std::vector<GroupMember *> usable;
    for (const std::size_t n : m_Order)
    {
      order.insert(order.end(), report.members[n].IsUsable() ? 1 : 0, n);
      usable.insert(usable.end(), report.members[n].IsUsable() ? 1 : 0, &report.members[n]);
      report.members[n].transform.resize(report.members[n].IsUsable() ? report.members[n].transform.size() : 0);
      m_State.starts[n].reset();
    }
    RequireTwo(usable.size());
    const AffineMap move = MoveToMeanShape(Pinned(m_Devices[0]), m_State.image, m_Images.dimension, usable);
    if (m_State.rounds == 0)
    {
      m_State.image = GridAfter(m_State.image, move);
    }
    MeanAppearance mean(m_Host, m_State.image.region.Count());
    ShareOut(m_Devices,
             [&, next = order.begin()]() mutable -> MemberWork
             {
               if (next == order.end())
               {
                 return {};
               }
               const std::size_t n = *next++;
               m_State.starts[n] = LinearPartOf(report.members[n].transform);
               return [this, &mean, n, image = m_Images.read(n)](const Execution & device)
               {
                 FloatImage warped{ m_State.image.region, m_State.image.indexToWorld };
                 Resample(Pinned(device), image.view, report.members[n].transform, warped.Output(),
                          { Interpolation::Linear, true, PixelValue::Nearest(NAN, PixelType::Float32) });
                 return [&mean, values = std::move(warped.pixels)] { mean.Add(values); };
               };
             });
    m_State.image.pixels = mean.Values();
    ++m_State.rounds;
  }

  GroupReport report;

private:
  // Auto's choice for a filter depends on what ran before, and a resumed build must give the same bits.
  Execution
  Pinned(Execution device) const
  {
    device.backend = report.backend.used;
    return device;
  }

  Traits
  TraitsOf(std::size_t n) const
  {
    const FloatImage  image = FloatsOf(m_Host, m_Images.read(n).view);
    const PairMoments moments(m_Host, image.pixels, image.pixels);
    const double      lowest = std::accumulate(image.pixels.begin(), image.pixels.end(), HUGE_VALF,
                                               [](float a, float b) { return std::isfinite(b) && b < a ? b : a; });
    if (!(moments.means[0] > lowest))
    {
      throw InputError(m_Images.names[n] + " is constant, so nothing in it can be aligned");
    }
    return { std::log(std::abs(image.indexToWorld.Determinant()) * static_cast<double>(image.region.Count())),
             std::log(moments.deviations[0] / (moments.means[0] - lowest) + 1e-9), moments.means[0], n };
  }

  void
  RequireTwo(std::size_t usable) const
  {
    const auto failed =
      std::find_if_not(report.members.begin(), report.members.end(), std::mem_fn(&GroupMember::IsUsable));
    if (usable < 2)
    {
      throw InputError("fewer than two images can be used; " + m_Images.names[failed - report.members.begin()] +
                       " failed: " + failed->reasons.front());
    }
  }

  // Only the last round's transforms are kept, so the others may be rough.
  void
  RegisterAll()
  {
    RegistrationSettings settings;
    const bool           isLast = m_State.rounds + 1 >= m_Settings.rounds;
    const bool           isLinear = m_State.rounds == 0 && !isLast && m_Settings.transform == TransformKind::BSpline;
    settings.dimension = m_Images.dimension;
    settings.transform = isLinear ? TransformKind::Affine : m_Settings.transform;
    settings.quality = isLast ? Quality::Default : Quality::Fast;
    const auto taskOf = [&](std::size_t n)
    {
      const std::optional<AffineMap> start = m_State.starts[n];
      settings.initial = start ? std::optional(Chain{ *start }) : std::nullopt;
      const auto finish = [this, isLast, n](const GroupMember & member, FloatImage & warped, const Execution &,
                                            const BackendReport & backend)
      {
        report.members[n] = member;
        report.members[n].correlation =
          isLast && member.IsUsable() ? PairMoments(m_Host, m_State.image.pixels, warped.pixels).correlation : 0;
        NoteBackend(report.backend, backend);
      };
      return MemberTask{
        { m_State.image.View(), {}, "the template", {} }, m_Images.names[n], m_Images.read(n), settings, isLast, finish
      };
    };
    RegisterMembers(m_Devices, m_Order, taskOf,
                    [this](double share) {
                      m_Settings.onProgress ? m_Settings.onProgress((m_State.rounds + share) / m_Settings.rounds)
                                            : void();
                    });
  }

  const std::vector<Execution> & m_Devices;
  Executor                       m_Host;
  const ImageGroup &             m_Images;
  const TemplateSettings &       m_Settings;
  TemplateState &                m_State;
  std::vector<std::size_t>       m_Order;
};
} // namespace

GroupReport
BuildTemplate(const std::vector<Execution> & devices,
              const ImageGroup &             images,
              const TemplateSettings &       settings,
              TemplateState &                state)
{
  CheckGroup(images, 2, "images");
  if (settings.rounds < 1 || settings.rounds > 100)
  {
    throw InputError("a template takes 1 to 100 rounds");
  }
  TemplateBuild build(devices, images, settings, state);
  for (build.Round(); state.rounds < settings.rounds; build.Round())
  {
    if (settings.onRound)
    {
      settings.onRound(state);
    }
  }
  std::vector<float> & pixels = state.image.pixels;
  const float          lowest =
    std::accumulate(pixels.begin(), pixels.end(), HUGE_VALF, [](float a, float b) { return b < a ? b : a; });
  std::replace_if(
    pixels.begin(), pixels.end(), [](float value) { return std::isnan(value); }, lowest);
  return build.report;
}
} // namespace clreg
