#include "Auto/ChoosePlan.h"

#include "Auto/GuidedPlan.h"
#include "Auto/Place.h"
#include "Auto/Trials.h"
#include "Auto/Tuning.h"
#include "Compute/Text.h"
#include "Images/Starts.h"
#include "Models/Deformation.h"
#include "Quality/Verdict.h"
#include "Solver/Solver.h"
#include "Solver/SplineFit.h"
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
  // For the final warp, and the search.
  pair.monitor.Expect(3 * voxelsOn(1) + 40.0 * pair.SampleCount(JudgingShrink(pair), RoughSamples / 2));
}

// The freest of the linear stages that begin the plan and share one map.
TransformKind
ModelToSurvey(const Plan & plan)
{
  const auto last = std::find_if_not(plan.stages.begin() + 1, plan.stages.end(), std::mem_fn(&Stage::continues)) - 1;
  return IsLinear(*last) ? last->model : TransformKind::Affine;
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

class Chooser
{
public:
  Chooser(const Inputs &               inputs,
          Pair                         whole,
          const GuideSource &          guides,
          const RegistrationSettings & settings,
          PackedChain                  initial)
    : m_Inputs(inputs)
    , m_Settings(settings)
    , m_Guides(guides)
    , m_Draft(Planner(whole, settings).Draft())
    , m_Plan(m_Draft)
    , m_IsDefault(settings.plan.stages.empty())
    , m_Initial(std::move(initial))
    , m_Pair(std::make_unique<Pair>(std::move(whole)))
  {
    ExpectWork(*m_Pair, Planner(*m_Pair, settings), m_Plan);
    m_Initial.steps.emplace_back(AffineMap());
  }

  std::optional<ChosenPlan>
  Choose()
  {
    ChooseStart();
    PrepareGuides();
    for (std::size_t n = 0; n < m_Plan.stages.size(); ++n)
    {
      if (!IsLinear(m_Plan.stages[n]))
      {
        AddDeformation(n);
      }
      else if (!AddLinearStage(n))
      {
        return {};
      }
      else if (MayDropStages() && m_Draft.start.method == StartKind::Best)
      {
        DropLinearFitUnlessItHelps();
      }
    }
    NoteIgnored("fixed", m_Plan.fixedIgnored, m_Choices);
    NoteIgnored("moving", m_Plan.movingIgnored, m_Choices);
    const std::vector<std::string> unused = UnusedGuides(m_Plan, m_Guides);
    m_Warnings.insert(m_Warnings.end(), unused.begin(), unused.end());
    return ChosenPlan{ m_Plan, m_Total.Whole(), *m_Pair, m_Survey, m_Choices, m_Warnings };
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
    m_Pair->guides = std::make_shared<Guides>(m_Guides.On(m_Pair->executor, m_Pair->fixed, m_Pair->moving));
  }

  // Unless the caller's plan has chosen its terms.
  void
  AddGuidesTo(std::size_t n)
  {
    if (m_IsDefault || m_Settings.plan.stages[n].terms.empty())
    {
      AddGuideTerms(m_Plan.stages[n], *m_Pair, m_Guides, m_Settings.metric, m_Total.Whole());
    }
  }

  // The first pair alone is no judge of a stage that more has fitted or constrained.
  bool
  MayDropStages() const
  {
    return m_IsDefault && !m_Settings.guidance.HasGuides() && m_Guides.channels.empty() &&
           m_Guides.rigidRegions.empty();
  }

  void
  ChooseStart()
  {
    if (m_Plan.start.method == StartKind::Guides)
    {
      const auto last = std::find_if(m_Plan.stages.rbegin(), m_Plan.stages.rend(), IsLinear);
      m_Plan.start =
        GuidedStart(m_Inputs, *m_Pair, m_Guides, last != m_Plan.stages.rend() ? last->model : TransformKind::Rigid);
      if (m_Plan.start.from == StartKind::Guides && m_Plan.start.matrix.Determinant() < 0)
      {
        m_Warnings.emplace_back("the guides show that the images are mirrored, so the transform includes a reflection");
      }
    }
    StartFrom(m_Plan.start);
    const bool searches = m_Plan.start.method == StartKind::Best;
    if (searches || (m_IsDefault && !m_Pair->IsConstant() && (m_Settings.initial || m_Settings.guidance.HasGuides())))
    {
      const PackedChain   given = m_Total.Whole();
      const TransformKind model = m_Plan.stages[0].model;
      PlacedPair          placed = Place(m_Inputs, *m_Pair, model, searches ? nullptr : &given);
      if (searches && model == ModelToSurvey(m_Plan) && AreEqual(m_Plan.fixedIgnored, {}) &&
          AreEqual(m_Plan.movingIgnored, {}))
      {
        m_Survey = placed.AsSurvey();
      }
      m_Pair = std::make_unique<Pair>(std::move(placed.pair));
      m_Plan.fixedIgnored = m_Pair->fixed.ignored;
      m_Plan.movingIgnored = m_Pair->moving.ignored;
      m_IsShaded = placed.placement.isShaded;
      StartFrom(searches ? placed.placement.start : m_Plan.start);
    }
  }

  // Returns false if the images do not overlap at the outset. Unrelated ones can drift apart later, which the verdict
  // shows.
  bool
  AddLinearStage(std::size_t n)
  {
    Stage & stage = m_Plan.stages[n] = Planner(*m_Pair, m_Settings).Completed(m_Draft, n);
    stage.flattens =
      stage.flattens || (m_IsShaded && m_IsDefault && MetricOf(stage.terms) == Metric::MutualInformation);
    AddGuidesTo(n);
    if (n > 0 && !stage.continues)
    {
      m_Total.Settle();
    }
    if (stage.isDropped)
    {
      return true;
    }
    const Fit fit = Solve({ *m_Pair, stage, m_Total.settled, { m_Total.linear } });
    m_Total.linear = fit.maps.front();
    return fit.overlapped || stage.continues;
  }

  void
  DropLinearFit(StartKind start, const std::string & reason)
  {
    m_Plan.stages[0].isDropped = true;
    m_Choices.push_back(std::string("dropped the ") + NameOf(m_Plan.stages[0].model) + " stage for the " +
                        NameOf(start) + ", since " + reason);
    StartFrom({ start });
    PrepareGuides();
  }

  void
  DropLinearFitUnlessItHelps()
  {
    const int            shrink = JudgingShrink(*m_Pair);
    const Evidence       evidence = EvidenceUnder(*m_Pair, m_Total.Whole(), shrink, true);
    const PlausibleStart plausible = PlausibleStartOf(*m_Pair);
    const double         moved = m_Pair->VoxelsBetween(plausible.start.matrix, m_Total.linear, shrink);
    if (LinearFitHelps(moved, evidence, plausible.evidence, !IsLinear(m_Plan.stages.back())))
    {
      m_MaySkipLinear = plausible.start.method == StartKind::Headers && moved > 1 &&
                        m_Pair->moving.spacing == m_Pair->fixed.spacing &&
                        plausible.evidence.relation.alignment > 0.5 * evidence.relation.alignment;
      return;
    }
    m_IsGuess = moved > Tuned.search.distinctVoxels;
    DropLinearFit(plausible.start.method, "it did not clearly align the images better");
  }

  Evidence
  FineEvidence(const PackedChain & chain) const
  {
    return EvidenceUnder(*m_Pair, chain, FineJudgingShrink(*m_Pair));
  }

  PackedChain
  Deformed(const Stage & stage)
  {
    const Fit fit = Solve({ *m_Pair, stage, m_Total.settled });
    if (fit.slabs > 1)
    {
      m_Warnings.push_back("the device's memory is too small for the whole deformation, so it was fitted in " +
                           std::to_string(fit.slabs) + " overlapping slabs");
    }
    return fit.chain;
  }

  // Coarse levels cannot see a fine texture. Where nothing else guides them they drift, and if the texture repeats, the
  // fine levels lock on to the wrong period. So a stage that loses similarity is tried again without them.
  Evidence
  RetryWithoutCoarseLevels(Stage & stage, const Evidence & before, PackedChain & chain)
  {
    constexpr int  fineLevels = 2;
    const Evidence after = FineEvidence(chain);
    if (after.information >= LeastKeptSimilarity * before.information || m_Settings.guidance.HasGuides() ||
        stage.levels.size() <= fineLevels)
    {
      return after;
    }
    Stage fine = stage;
    fine.levels.erase(fine.levels.begin(), fine.levels.end() - fineLevels);
    const PackedChain other = Solve({ *m_Pair, fine, m_Total.settled }).chain;
    const Evidence    again = FineEvidence(other);
    if (again.information <= after.information)
    {
      return after;
    }
    stage = fine;
    chain = other;
    return again;
  }

  DeformationChoice
  ChooseTerms(const Stage & open, const Evidence & before) const
  {
    // Between guides, a free fit would follow whatever such images happen to show.
    RegistrationSettings settings = m_Settings;
    if (settings.guidance.HasGuides() && settings.metric == Metric::Auto && !m_Pair->IsConstant() &&
        before.relation.alignment < LeastAlignment)
    {
      settings.metric = Metric::MutualInformation;
    }
    DeformationChoice choice = ChooseDeformation(*m_Pair, settings, open, m_Total.settled, before, m_MaySkipLinear);
    m_Pair->monitor.EndPhase("trials");
    return choice;
  }

  void
  AddDeformation(std::size_t n)
  {
    m_Total.Settle();
    const Stage &     open = m_Draft.stages[n];
    const Start       linearStart = m_Plan.start;
    const Deformation linearFit = m_Total;
    const Evidence    before = open.terms.empty() || open.levels.empty() ? FineEvidence(m_Total.settled) : Evidence();
    const DeformationChoice choice = open.terms.empty()
                                       ? ChooseTerms(open, before)
                                       : DeformationChoice{ Planner(*m_Pair, m_Settings).Completed(m_Draft, n) };
    Stage &                 stage = m_Plan.stages[n] = choice.stage;
    if (choice.skipsLinear)
    {
      DropLinearFit(StartKind::Headers, "the deformation does as well without it");
    }
    AddGuidesTo(n);
    if (Planner(*m_Pair, m_Settings).Widens(stage))
    {
      m_Warnings.push_back(stage.name + ": the B-spline grid was widened, since control points stay two voxels apart");
    }

    PackedChain    chain = stage.isDropped ? m_Total.settled : Deformed(stage);
    const Evidence after =
      open.levels.empty() && !stage.isDropped ? RetryWithoutCoarseLevels(stage, before, chain) : before;
    if (MayDropStages() && m_Settings.metric == Metric::Auto && !DeformationHelps(before, after, m_IsGuess))
    {
      if (choice.skipsLinear) // The deformation was rejected, so return to the linear result.
      {
        m_Plan.stages[0].isDropped = false;
        m_Choices.pop_back();
        StartFrom(linearStart);
        PrepareGuides();
        m_Total = linearFit;
      }
      stage.isDropped = true;
      m_Choices.emplace_back("dropped the bspline stage, since it did not clearly align the images better");
    }
    stage.isDropped ? AddIdleLink(*m_Pair, m_Total.settled) : void(m_Total.settled = chain);
  }

  const Inputs &               m_Inputs;
  const RegistrationSettings & m_Settings;
  const GuideSource &          m_Guides;
  const Plan                   m_Draft;
  Plan                         m_Plan;
  bool                         m_IsDefault;
  PackedChain                  m_Initial;
  std::unique_ptr<Pair>        m_Pair;
  Deformation                  m_Total;
  std::optional<Survey>        m_Survey;
  std::vector<std::string>     m_Choices;
  std::vector<std::string>     m_Warnings;
  bool                         m_IsShaded = false;
  bool                         m_IsGuess = false; // The images settled no linear map, so the plausible start was kept.
  bool                         m_MaySkipLinear = false;
};
} // namespace

std::optional<ChosenPlan>
ChoosePlan(const Inputs &               inputs,
           Pair                         whole,
           const GuideSource &          guides,
           const RegistrationSettings & settings,
           const PackedChain &          initial)
{
  return Chooser(inputs, std::move(whole), guides, settings, initial).Choose();
}

Survey
SurveyFor(const Inputs & inputs, const Pair & pair, const Plan & plan)
{
  const Monitor::Aside aside(pair.monitor);
  return pair.IsConstant() ? Survey() : Place(inputs, inputs.Prepared(pair, {}, {}), ModelToSurvey(plan)).AsSurvey();
}
} // namespace clreg
