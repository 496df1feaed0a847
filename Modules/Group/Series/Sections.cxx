#include "Series/Sections.h"

#include "Members.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
namespace
{
struct SectionFit
{
  GroupMember member = FailedMember("it has no neighbour");
  double      similarity = 0;

  bool
  IsWorseThan(const SectionFit & other) const
  {
    return std::pair(other.member.verdict, similarity) < std::pair(member.verdict, other.similarity);
  }
};

class SectionChain
{
public:
  SectionChain(const Execution & execution, const ImageGroup & sections, const SeriesSettings & settings)
    : m_Execution(execution)
    , m_Sections(sections)
    , m_Settings(settings)
    , m_Anchors(sections.names.size())
  {
    report.members.resize(sections.names.size(), FailedMember("it is constant, so it was left where it is"));
    report.motions.resize(sections.names.size());
    for (std::size_t n = 0; n < sections.names.size(); ++n)
    {
      m_Order.insert(m_Order.end(), HasContent(sections.read(n).view) ? 1 : 0, n);
    }
    if (m_Order.empty())
    {
      throw InputError("every section is constant, so nothing can be aligned");
    }
    report.members[m_Order[0]] = { { AffineMap() }, Verdict::Good, {}, 1 };
  }

  // A section becomes the anchor of those after it, unless the next one fits the old anchor better than it fits either
  // of them. So a torn section is placed, and then passed over.
  void
  FitLinear()
  {
    std::size_t anchor = m_Order[0];
    SectionFit  own = m_Order.size() > 1 ? FitsOf(m_Order[1], { anchor })[0] : SectionFit();
    for (std::size_t place = 1; place < m_Order.size(); ++place)
    {
      const std::size_t n = m_Order[place];
      const auto        ofNext =
        place + 1 < m_Order.size() ? FitsOf(m_Order[place + 1], { n, anchor }) : std::vector<SectionFit>(2);
      const SectionFit & onward = ofNext[0];
      const SectionFit & past = ofNext[1];
      if (!own.member.IsUsable() && !past.member.IsUsable() && onward.member.IsUsable())
      {
        own.member = { { AffineMap() },
                       Verdict::Doubtful,
                       { "it does not match " + m_Sections.names[anchor] +
                         ", so the sections from here on are aligned only to each other" } };
      }
      else
      {
        m_Anchors[n] = anchor;
      }
      report.members[n] = own.member;
      report.members[n].transform.clear();
      if (own.member.IsUsable())
      {
        report.members[n].transform = { report.motions[n] =
                                          LinearPartOf(own.member.transform) * report.motions[anchor] };
      }
      const bool isPassedOver =
        !own.member.IsUsable() || (m_Anchors[n] && (own.IsWorseThan(past) || onward.IsWorseThan(past)));
      anchor = isPassedOver ? anchor : n;
      own = isPassedOver ? past : onward;
      Progress(place, 0, m_Settings.transform == TransformKind::BSpline ? 0.4 : 0.9);
    }
  }

  // Each to its anchor as that has been deformed, so that no chain of deformations grows with the series.
  void
  Deform(const OutputView & grid)
  {
    for (std::size_t place = 1; place < m_Order.size(); ++place)
    {
      const std::size_t n = m_Order[place];
      GroupMember &     member = report.members[n];
      if (!m_Anchors[n] || !member.IsUsable())
      {
        continue;
      }
      const std::size_t anchor = m_Anchors[n].value_or(0);
      FloatImage        target{ grid.region, grid.indexToWorld };
      Resample(m_Execution, m_Sections.read(anchor).view, report.members[anchor].transform, target.Output(),
               { Interpolation::Linear, true, PixelValue::Nearest(NAN, PixelType::Float32) });
      RegistrationSettings settings;
      settings.initial = member.transform;
      settings.plan.stages = { { TransformKind::BSpline } };
      const GroupMember bent = FitsTo({ { target.View() } }, n, settings)[0].member;
      member = bent.IsUsable()
                 ? bent
                 : GroupMember{
                     member.transform, Verdict::Doubtful, { "no deformation could be fitted to it" }, member.correlation
                   };
      Progress(place, 0.4, 0.9);
    }
  }

  SeriesReport report;

private:
  std::vector<SectionFit>
  FitsOf(std::size_t n, const std::vector<std::size_t> & others)
  {
    std::vector<HeldImage> fixed;
    std::transform(others.begin(), others.end(), std::back_inserter(fixed), m_Sections.read);
    RegistrationSettings settings;
    settings.transform = m_Settings.transform == TransformKind::BSpline ? TransformKind::Rigid : m_Settings.transform;
    return FitsTo(fixed, n, settings);
  }

  std::vector<SectionFit>
  FitsTo(const std::vector<HeldImage> & fixed, std::size_t n, RegistrationSettings settings)
  {
    const Executor                host(nullptr, m_Execution.threads);
    const HeldImage               moving = m_Sections.read(n);
    std::vector<FloatImage>       warped(fixed.size());
    std::vector<RegistrationTask> tasks;
    settings.dimension = m_Sections.dimension;
    settings.outside = NAN;
    for (const HeldImage & one : fixed)
    {
      FloatImage & image = warped[tasks.size()] = { { {}, one.view.region.size }, one.view.BufferToWorld() };
      tasks.push_back({ { one.view, {}, "the section before", {} },
                        { moving.view, {}, m_Sections.names[n], {} },
                        settings,
                        image.Output() });
    }
    std::vector<SectionFit> fits;
    for (const RegistrationOutcome & outcome : RegisterBatch(m_Execution, tasks))
    {
      SectionFit fit{ MemberOf(outcome), outcome.result.report.similarityAfter };
      if (!outcome.error)
      {
        NoteBackend(report.backend, outcome.result.report.backend);
        fit.member.correlation =
          PairMoments(host, FloatsOf(host, fixed[fits.size()].view).pixels, warped[fits.size()].pixels).correlation;
      }
      fits.push_back(fit);
    }
    return fits;
  }

  void
  Progress(std::size_t place, double from, double to) const
  {
    if (m_Settings.onProgress)
    {
      m_Settings.onProgress(from + (to - from) * static_cast<double>(place + 1) / static_cast<double>(m_Order.size()));
    }
  }

  const Execution &                       m_Execution;
  const ImageGroup &                      m_Sections;
  const SeriesSettings &                  m_Settings;
  std::vector<std::size_t>                m_Order;   // Of those with content.
  std::vector<std::optional<std::size_t>> m_Anchors; // What each was fitted to.
};
} // namespace

SeriesReport
AlignSections(const Execution &      execution,
              const ImageGroup &     sections,
              const SeriesSettings & settings,
              const OutputView &     grid)
{
  SectionChain chain(execution, sections, settings);
  chain.FitLinear();
  if (settings.transform == TransformKind::BSpline)
  {
    chain.Deform(grid);
  }
  return chain.report;
}
} // namespace clreg
