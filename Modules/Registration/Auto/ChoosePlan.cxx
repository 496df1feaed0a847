#include "Auto/ChoosePlan.h"

#include "Auto/ChooseModel.h"
#include "Auto/GuidedPlan.h"
#include "Auto/Place.h"
#include "Auto/Tuning.h"
#include "Compute/Text.h"
#include "Images/Starts.h"
#include "Models/Deformation.h"
#include "Quality/Verdict.h"
#include "Solver/Solver.h"
#include "Solver/SplineFit.h"
#include "Terms/Terms.h"

#include <utility>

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

// What a survey starts out ignoring.
Ignored
ApertureAlone(const PreparedImage & image)
{
  return { {}, {}, image.view.aperture.values != nullptr };
}

void
NoteIgnored(const std::string & side, const PreparedImage & image, std::vector<std::string> & choices)
{
  const Ignored & ignored = image.ignored;
  if (image.view.unpadded)
  {
    choices.push_back("ignored the padding around the " + side + " image");
  }
  if (ignored.beyondAperture)
  {
    choices.push_back("ignored the rim of the " + side + " image's field of view, and what lies beyond it");
  }
  if (ignored.blank)
  {
    choices.push_back("ignored where the " + side + " image is blank, at " + Figure(*ignored.blank, 2) +
                      ", since the other has content there");
  }
  if (ignored.above)
  {
    choices.push_back("ignored a hot spot in the " + side + " image: its values above " + Figure(*ignored.above, 2));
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
    m_Plan.fixedIgnored.beyondAperture = m_Pair->fixed.ignored.beyondAperture;
    m_Plan.movingIgnored.beyondAperture = m_Pair->moving.ignored.beyondAperture;
  }

  std::optional<ChosenPlan>
  Choose()
  {
    ChooseStart();
    if (MayDropStages() && m_Draft.start.method == StartKind::Best && !IsLinear(m_Draft.stages.back()) &&
        m_Placement.start.method != StartKind::Headers)
    {
      ChooseStages();
    }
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
    }
    NoteIgnored("fixed", m_Pair->fixed, m_Choices);
    NoteIgnored("moving", m_Pair->moving, m_Choices);
    const std::vector<std::string> unused = UnusedGuides(m_Plan, m_Guides);
    m_Warnings.insert(m_Warnings.end(), unused.begin(), unused.end());
    return ChosenPlan{ m_Plan,
                       m_Total.Whole(),
                       *m_Pair,
                       m_Survey,
                       m_Choices,
                       m_Warnings,
                       IsLinear(m_Plan.stages.back()) ? PackedChain() : m_Reverse };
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
      if (searches && model == ModelToSurvey(m_Plan) && AreEqual(m_Plan.fixedIgnored, ApertureAlone(m_Pair->fixed)) &&
          AreEqual(m_Plan.movingIgnored, ApertureAlone(m_Pair->moving)))
      {
        m_Survey = placed.AsSurvey();
      }
      m_Pair = std::make_unique<Pair>(std::move(placed.pair));
      m_Plan.fixedIgnored = m_Pair->fixed.ignored;
      m_Plan.movingIgnored = m_Pair->moving.ignored;
      m_Placement = placed.placement;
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
      stage.flattens || (m_Placement.isShaded && m_IsDefault && MetricOf(stage.terms) == Metric::MutualInformation);
    if (m_IsDefault && !m_Pair->IsConstant() && !m_Placement.hasOneContrast && m_Placement.relation.overlap > 0 &&
        MetricOf(stage.terms) == Metric::MutualInformation)
    {
      stage.terms.push_back(EdgeTerm());
    }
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

  // The default's two stages.
  void
  ChooseStages()
  {
    const ModelChoice choice = ChooseModel(*m_Pair, m_Settings, m_Draft.stages[1], m_Placement);
    m_Pair->monitor.EndPhase("trials");
    m_Choices.push_back(choice.reason);
    m_Draft.stages[0].model = choice.linear.value_or(m_Draft.stages[0].model);
    m_Draft.stages[0].isDropped = !choice.linear;
    m_Draft.stages[1].isDropped = !choice.deformation;
    m_Deformation = choice.deformation;
    StartFrom(choice.start);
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
    m_Reverse = m_Settings.keepsReverse ? fit.reverse : PackedChain();
    return fit.chain;
  }

  // One that has no terms gets them from trials, which may also find that it is of no use.
  Stage
  CompletedDeformation(std::size_t n)
  {
    if (Stage & open = m_Draft.stages[n]; !m_Deformation && open.terms.empty() && !open.isDropped)
    {
      // Between guides, a free fit would follow whatever such images happen to show.
      RegistrationSettings settings = m_Settings;
      if (settings.guidance.HasGuides() && settings.metric == Metric::Auto && !m_Pair->IsConstant() &&
          RelationUnder(*m_Pair, m_Total.settled, FineJudgingShrink(*m_Pair)).alignment < LeastAlignment &&
          std::abs(IntensityLineUnder(*m_Pair, m_Total.settled).correlation) < LikeContrast)
      {
        settings.metric = Metric::MutualInformation;
      }
      const ModelChoice choice = ChooseDeformation(*m_Pair, settings, open, m_Total.settled, MayDropStages());
      m_Pair->monitor.EndPhase("trials");
      m_Choices.insert(m_Choices.end(), MayDropStages() ? 1 : 0, choice.reason);
      m_Deformation = choice.deformation;
      open.isDropped = !choice.deformation;
    }
    // A new start may have changed the images' scale, and so their levels.
    const Planner              planner(*m_Pair, m_Settings);
    const std::optional<Stage> chosen = std::exchange(m_Deformation, {});
    return chosen ? planner.Completed(*chosen, MetricOf(chosen->terms), {}) : planner.Completed(m_Draft, n);
  }

  void
  AddDeformation(std::size_t n)
  {
    m_Total.Settle();
    const Stage & stage = m_Plan.stages[n] = CompletedDeformation(n);
    AddGuidesTo(n);
    if (Planner(*m_Pair, m_Settings).Widens(stage))
    {
      m_Warnings.push_back(stage.name + ": the B-spline grid was widened, since control points stay two voxels apart");
    }
    stage.isDropped ? AddIdleLink(*m_Pair, m_Total.settled) : void(m_Total.settled = Deformed(stage));
  }

  const Inputs &               m_Inputs;
  const RegistrationSettings & m_Settings;
  const GuideSource &          m_Guides;
  Plan                         m_Draft;
  Plan                         m_Plan;
  bool                         m_IsDefault;
  PackedChain                  m_Initial;
  std::unique_ptr<Pair>        m_Pair;
  Deformation                  m_Total;
  std::optional<Survey>        m_Survey;
  std::vector<std::string>     m_Choices;
  std::vector<std::string>     m_Warnings;
  Placement                    m_Placement;
  PackedChain                  m_Reverse;
  std::optional<Stage>         m_Deformation; // Chosen, and yet to be fitted.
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
  return pair.IsConstant() ? Survey()
                           : Place(inputs, inputs.Prepared(pair, ApertureAlone(pair.fixed), ApertureAlone(pair.moving)),
                                   ModelToSurvey(plan))
                               .AsSurvey();
}
} // namespace clreg
