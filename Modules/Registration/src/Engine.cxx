#include "Engine.h"

#include "Compute/Text.h"
#include "Diagnostics/Verdict.h"
#include "Diagnostics/VolumeChange.h"
#include "Guides/GuidedPlan.h"
#include "Initialization/Initialize.h"
#include "Initialization/Starts.h"
#include "Models/LinearModel.h"
#include "Models/SplineModel.h"
#include "Models/Unfold.h"
#include "Plan/Trials.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
void
ExpectWork(const Pair & pair, const Planner & planner, const Plan & plan)
{
  const auto voxelsOn = [&pair](int shrink) { return static_cast<double>(CountOf(pair.fixed.At(shrink).image.size)); };
  for (std::size_t n = 0; n < plan.stages.size(); ++n)
  {
    const Stage stage = planner.Completed(plan, n);
    for (const Level & level : stage.levels)
    {
      const int links = level.links * (IsSymmetric(stage, level) ? 2 : 1);
      pair.monitor.Expect(level.iterations * (level.samples + links * voxelsOn(level.shrink)));
    }
  }
  pair.monitor.Expect(3 * voxelsOn(1) +
                      100.0 *
                        pair.SampleCount(JudgingShrink(pair), RoughSamples / 2)); // For the trials and the final warp.
}

// A deformation can make any edges parallel, so they are compared after the last linear stage, or else the first stage.
std::size_t
StageToJudge(const Plan & plan)
{
  std::size_t n = plan.stages.size() - 1;
  while (n > 0 && !IsLinear(plan.stages[n]))
  {
    --n;
  }
  return n;
}

void
NoteIgnored(const std::string & side, const Ignored & ignored, std::vector<std::string> & choices)
{
  if (ignored.blank)
  {
    choices.push_back("ignored where the " + side + " image is blank, at " + Figure(*ignored.blank, 2) +
                      ", since the other has content there");
  }
  if (ignored.above)
  {
    choices.push_back("ignored a hot spot in the " + side + " image, above " + Figure(*ignored.above, 2));
  }
}

/** Whatever it chooses or drops goes into the report's plan, which then repeats the result with no choice to make. */
class Run
{
public:
  Run(const Inputs &               inputs,
      Pair                         whole,
      const RegistrationSettings & settings,
      PackedChain                  initial,
      RegistrationReport &         report)
    : m_Inputs(inputs)
    , m_Settings(settings)
    , m_Report(report)
    , m_Plan(report.plan = Planner(whole, settings).Draft())
    , m_Draft(m_Plan)
    , m_IsDefault(settings.plan.stages.empty())
    , m_Source(settings.guidance, report.warnings)
    , m_Initial(std::move(initial))
    , m_Pair(std::make_unique<Pair>(std::move(whole)))
  {
    ExpectWork(*m_Pair, Planner(*m_Pair, settings), m_Plan);
    m_Initial.steps.emplace_back(AffineMap());
    m_Pair->monitor.EndPhase("prepare");
  }

  std::optional<FittedChain>
  Whole()
  {
    Begin();
    PrepareGuides();
    for (std::size_t n = 0; n < m_Plan.stages.size(); ++n)
    {
      if (!IsLinear(m_Plan.stages[n]))
      {
        Deform(n);
      }
      else if (!FitLinearStage(n))
      {
        return {};
      }
      if (n == StageToJudge(m_Plan))
      {
        WeighLinearFit();
      }
    }
    return Finish();
  }

private:
  // The images are prepared as the plan says, so that running it again sees the same.
  void
  StartFrom(const Start & start)
  {
    m_Plan.start = start;
    const AffineMap given = start.method == StartKind::Matrix ? start.matrix : LinearPartOf(m_Initial);
    m_Pair = std::make_unique<Pair>(m_Inputs.Prepared(*m_Pair, m_Plan.fixedIgnored, m_Plan.movingIgnored, given));
    m_Total = { m_Initial, MapOf(start, *m_Pair) };
  }

  void
  PrepareGuides()
  {
    m_Pair->guides = std::make_shared<Guides>(m_Source.On(m_Pair->executor, m_Pair->fixed, m_Pair->moving));
  }

  // Unless the caller's plan has chosen its terms.
  void
  Guide(std::size_t n)
  {
    if (m_Settings.plan.stages.empty() || m_Settings.plan.stages[n].terms.empty())
    {
      AddGuideTerms(m_Plan.stages[n], *m_Pair, m_Source, m_Settings.metric, m_Total.Whole());
    }
  }

  // The first pair alone is no judge of a stage that more has fitted or constrained.
  bool
  MayDropStages() const
  {
    return m_IsDefault && !m_Settings.guidance.HasGuides() && m_Source.channels.empty() &&
           m_Source.rigidRegions.empty();
  }

  void
  Begin()
  {
    if (m_Plan.start.method == StartKind::Guides)
    {
      const auto last = std::find_if(m_Plan.stages.rbegin(), m_Plan.stages.rend(), IsLinear);
      m_Plan.start =
        GuidedStart(m_Inputs, *m_Pair, m_Source, last != m_Plan.stages.rend() ? last->model : TransformKind::Rigid);
    }
    StartFrom(m_Plan.start);
    const bool searches = m_Plan.start.method == StartKind::Best;
    if (searches || (m_IsDefault && !m_Pair->IsConstant() && (m_Settings.initial || m_Settings.guidance.HasGuides())))
    {
      const PackedChain given = m_Total.Whole();
      auto [found, pair] = Initialize(m_Inputs, *m_Pair, m_Plan.stages[0].model, searches ? nullptr : &given);
      m_Pair = std::make_unique<Pair>(std::move(pair));
      m_Plan.fixedIgnored = m_Pair->fixed.ignored;
      m_Plan.movingIgnored = m_Pair->moving.ignored;
      m_Findings.isMirrored = found.isMirrored;
      m_Findings.rivalry = found.rivalry;
      m_IsShaded = found.isShaded;
      StartFrom(searches ? found.start : m_Plan.start);
    }
  }

  bool
  FitLinearStage(std::size_t n)
  {
    Stage & stage = m_Plan.stages[n] = Planner(*m_Pair, m_Settings).Completed(m_Draft, n);
    stage.flattens =
      stage.flattens || (m_IsShaded && m_IsDefault && MetricOf(stage.terms) == Metric::MutualInformation);
    Guide(n);
    if (n > 0 && !stage.continues)
    {
      m_Total.Settle();
    }
    return stage.isDropped || FitLinear(*m_Pair, stage, m_Total);
  }

  void
  DropLinearFit(StartKind start, const std::string & reason)
  {
    m_Plan.stages[0].isDropped = true;
    m_Findings.rivalry = 0;
    m_Report.choices.push_back(std::string("dropped the ") + NameOf(m_Plan.stages[0].model) + " stage for the " +
                               NameOf(start) + ", since " + reason);
    StartFrom({ start });
    PrepareGuides();
  }

  void
  WeighLinearFit()
  {
    const int shrink = JudgingShrink(*m_Pair);
    Evidence  evidence = EvidenceUnder(*m_Pair, m_Total.Whole(), shrink, true);
    if (MayDropStages() && m_Draft.start.method == StartKind::Best)
    {
      const PlausibleStart plausible = PlausibleStartOf(*m_Pair);
      const double         moved = m_Pair->VoxelsBetween(plausible.start.matrix, m_Total.linear, shrink);
      if (LinearFitHelps(moved, evidence, plausible.evidence, !IsLinear(m_Plan.stages.back())))
      {
        m_MaySkipLinear = plausible.start.method == StartKind::Headers && moved > 1 &&
                          m_Pair->moving.spacing == m_Pair->fixed.spacing &&
                          plausible.evidence.relation.alignment > 0.5 * evidence.relation.alignment;
      }
      else
      {
        m_Findings.isGuess = moved > 1.5;
        DropLinearFit(plausible.start.method, "it did not clearly align the images better");
        evidence = EvidenceUnder(*m_Pair, m_Total.Whole(), JudgingShrink(*m_Pair), true);
      }
    }
    Relation & relation = evidence.relation;
    m_Report.overlap = relation.overlap;
    m_Report.contrastAgreement = relation.agreement;
    if (m_Inputs.fixed.mask || m_Inputs.moving.mask)
    {
      // A tight mask leaves out the very edges that show the fit.
      const Relation unmasked = RelationUnder(*m_Pair, m_Total.Whole(), JudgingShrink(*m_Pair), true, false);
      relation = unmasked.alignment > relation.alignment ? unmasked : relation;
    }
    m_Report.edgeAlignment = relation.alignment;
    m_Report.edgeSharpness = relation.alignment > 0 ? relation.peak / relation.alignment : 0;
  }

  Evidence
  FineEvidence(const PackedChain & chain) const
  {
    return EvidenceUnder(*m_Pair, chain, FineJudgingShrink(*m_Pair));
  }

  // Coarse levels cannot see a fine texture. Where nothing else guides them they drift, and if the texture repeats, the
  // fine levels lock on to the wrong period. So where the levels were ours to choose, a stage that loses similarity is
  // tried again without them.
  Evidence
  FitOrRetry(Stage & stage, bool choseLevels, const Evidence & before, PackedChain & chain) const
  {
    PackedChain spare = chain;
    if (const std::size_t slabs = FitSplines(*m_Pair, stage, chain); slabs > 1)
    {
      m_Report.warnings.push_back("the device's memory is too small for the whole deformation, so it was fitted in " +
                                  std::to_string(slabs) + " overlapping slabs");
    }
    const Evidence after = FineEvidence(chain);
    if (constexpr int fineLevels = 2; after.information < LeastKeptSimilarity * before.information && choseLevels &&
                                      !m_Settings.guidance.HasGuides() && stage.levels.size() > fineLevels)
    {
      Stage fine = stage;
      fine.levels.erase(fine.levels.begin(), fine.levels.end() - fineLevels);
      FitSplines(*m_Pair, fine, spare);
      if (const Evidence again = FineEvidence(spare); again.information > after.information)
      {
        stage = fine;
        chain = spare;
        return again;
      }
    }
    return after;
  }

  void
  Deform(std::size_t n)
  {
    m_Total.Settle();
    const Stage &         open = m_Draft.stages[n];
    Stage &               stage = m_Plan.stages[n];
    const Evidence        before = FineEvidence(m_Total.settled);
    std::function<void()> restoreLinearFit = [] {};
    if (open.terms.empty())
    {
      // Between guides, a free fit would follow whatever such images happen to show.
      RegistrationSettings settings = m_Settings;
      if (settings.guidance.HasGuides() && settings.metric == Metric::Auto && !m_Pair->IsConstant() &&
          before.relation.alignment < LeastAlignment)
      {
        settings.metric = Metric::MutualInformation;
      }
      const DeformationChoice choice =
        ChooseDeformation(*m_Pair, settings, open, m_Total.settled, before, m_MaySkipLinear);
      m_Pair->monitor.EndPhase("trials");
      stage = choice.stage;
      if (choice.skipsLinear)
      {
        restoreLinearFit = [this, start = m_Plan.start, total = m_Total, rivalry = m_Findings.rivalry]
        {
          m_Plan.stages[0].isDropped = false;
          m_Report.choices.pop_back();
          m_Findings.rivalry = rivalry;
          StartFrom(start);
          PrepareGuides();
          m_Total = total;
        };
        DropLinearFit(StartKind::Headers, "the deformation does as well without it");
      }
    }
    else
    {
      stage = Planner(*m_Pair, m_Settings).Completed(m_Draft, n);
    }
    Guide(n);
    if (Planner(*m_Pair, m_Settings).Widens(stage))
    {
      m_Report.warnings.push_back(stage.name +
                                  ": the B-spline grid was widened, since control points stay two voxels apart");
    }

    PackedChain    chain = m_Total.settled;
    const Evidence after = stage.isDropped ? before : FitOrRetry(stage, open.levels.empty(), before, chain);
    if (MayDropStages() && m_Settings.metric == Metric::Auto && !DeformationHelps(before, after, m_Findings.isGuess))
    {
      restoreLinearFit(); // It is what the deformation failed to beat.
      stage.isDropped = true;
      m_Report.choices.emplace_back("dropped the bspline stage, since it did not clearly align the images better");
    }
    if (stage.isDropped)
    {
      AddIdleLink(*m_Pair, m_Total.settled);
      return;
    }
    m_Total.settled = chain;
    m_Findings.deformedAlignment = after.relation.alignment;
    if (after.information < LeastKeptSimilarity * before.information && !m_Pair->IsConstant())
    {
      m_Report.Doubt("the deformation did harm: it lowered mutual information from " + Figure(before.information, 2) +
                     " to " + Figure(after.information, 2) + ", so an affine transform may be better");
    }
  }

  std::optional<FittedChain>
  Finish()
  {
    FittedChain       chain{ m_Total.Whole() };
    const ImageView & view = m_Inputs.fixed.image;
    chain.links = chain.steps.size() - m_Initial.steps.size();
    if (chain.links > 0 && !Unfold(m_Pair->executor, { {}, ExtentOf(view.region.size), view.BufferToWorld() },
                                   chain.links, chain, chain.places))
    {
      m_Report.Doubt("the deformation bends so sharply that its field folds between voxels; raise the smoothness");
    }
    const Information after = m_Pair->SimilarityUnder(chain);
    const Start &     start = m_Plan.start;
    const StartKind   named = start.method == StartKind::Matrix ? start.from : start.method;
    m_Report.start = named == StartKind::Matrix ? "search" : NameOf(named);
    m_Report.metric = MetricOf(m_Plan.stages.back().terms);
    const Information before = m_Pair->SimilarityUnder(m_Initial);
    m_Findings.overlappedBefore = 2 * before.samples > after.samples;
    m_Report.similarityBefore = before.mutual;
    m_Report.similarityAfter = after.mutual;
    m_Report.outside = m_Settings.outside.value_or(m_Pair->moving.background);
    if (chain.controlPoints)
    {
      m_Report.volumeChange = VolumeChangeUnder(*m_Pair, chain);
    }
    if (named == StartKind::Guides && start.matrix.Determinant() < 0)
    {
      m_Report.warnings.emplace_back(
        "the guides show that the images are mirrored, so the transform includes a reflection");
    }
    NoteIgnored("fixed", m_Plan.fixedIgnored, m_Report.choices);
    NoteIgnored("moving", m_Plan.movingIgnored, m_Report.choices);
    m_Findings.fitted = std::get<AffineMap>(chain.steps.back());
    m_Findings.dimension = m_Pair->dimension;
    m_Findings.isGuided = m_Settings.guidance.HasGuides();
    m_Findings.isConstant = m_Pair->IsConstant();
    for (const RigidRegion & region : m_Source.rigidRegions)
    {
      m_Findings.bends.emplace_back(region.label, BendOf(m_Pair->executor, chain, region, m_Pair->dimension));
    }
    const std::vector<std::string> unused = UnusedGuides(m_Plan, m_Source);
    m_Report.warnings.insert(m_Report.warnings.end(), unused.begin(), unused.end());
    Judge(m_Findings, m_Report);
    return after.samples > 0 ? std::optional(chain) : std::nullopt;
  }

  const Inputs &               m_Inputs;
  const RegistrationSettings & m_Settings;
  RegistrationReport &         m_Report;
  Plan &                       m_Plan;
  Plan                         m_Draft;
  bool                         m_IsDefault;
  GuideSource                  m_Source;
  PackedChain                  m_Initial;
  std::unique_ptr<Pair>        m_Pair;
  Deformation                  m_Total;
  Findings                     m_Findings;
  bool                         m_IsShaded = false;
  bool                         m_MaySkipLinear = false;
};
} // namespace

std::optional<FittedChain>
RunPlan(const Inputs &               inputs,
        Pair                         whole,
        const RegistrationSettings & settings,
        const PackedChain &          initial,
        RegistrationReport &         report)
{
  return Run(inputs, std::move(whole), settings, initial, report).Whole();
}
} // namespace clreg
