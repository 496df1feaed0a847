#include "Engine.h"

#include "Auto/ChoosePlan.h"
#include "Compute/Text.h"
#include "Models/Unfold.h"
#include "Plan/Stages.h"
#include "Quality/Assess.h"
#include "Quality/Verdict.h"
#include "Resample/Warp.h"
#include "Terms/Terms.h"
#include "Transform/Extend.h"

namespace clreg
{
namespace
{
// The last warp uploads a larger moving image again, which leaves that room to the fit.
constexpr std::size_t MostHeldBytes = std::size_t{ 1 } << 29U;

struct FittedChain : PackedChain
{
  std::size_t links = 0;
  Buffer      places{}; ///< If not empty, three planes of where the links take the fixed image's voxels.
};

Inputs
InputsOf(const Executor & executor, const RegistrationTask & task)
{
  const ImageView & moving = task.moving.image;
  const bool        isHeld = !executor.OnDevice() || (moving.Bytes() <= MostHeldBytes &&
                                               (moving.type != PixelType::Float64 || executor.Info().hasDoubles));
  return { task.fixed, task.moving, isHeld ? Fetch(executor, moving).pixels : Buffer(),
           task.settings.guidance.HasGuides() };
}

// The caller's transform, ready for any links to go in front of it.
Chain
InitialOf(const RegistrationTask & task)
{
  const std::vector<Stage> & stages = task.settings.plan.stages;
  const bool                 deforms = stages.empty() ? task.settings.transform == TransformKind::BSpline
                                                      : !std::all_of(stages.begin(), stages.end(), IsLinear);
  const Chain                given = task.settings.initial.value_or(Chain());
  const Vector               spacings = task.fixed.image.indexToWorld.Scales();
  return deforms ? Extended(given, 0.1 * std::min(spacings[0], spacings[1])) : given;
}

[[noreturn]] void
RefuseAsApart(const RegistrationTask & task)
{
  throw InputError(task.fixed.name + " and " + task.moving.name + " do not overlap" +
                   (task.fixed.mask || task.moving.mask ? " inside their masks" : "") +
                   (task.settings.initial ? " under the initial transform" : ""));
}

void
NoteChoice(const ChosenPlan & choice, const RegistrationSettings & settings, RegistrationReport & report)
{
  const Start &   start = choice.plan.start;
  const StartKind named = start.method == StartKind::Matrix ? start.from : start.method;
  report.plan = choice.plan;
  report.start = named == StartKind::Matrix ? "search" : NameOf(named);
  report.metric = MetricOf(choice.plan.stages.back().terms);
  report.outside = settings.outside.value_or(choice.pair.moving.background);
  report.choices = choice.choices;
  report.warnings.insert(report.warnings.end(), choice.warnings.begin(), choice.warnings.end());
}

FittedChain
Unfolded(const ChosenPlan & choice, const ImageView & fixed, const PackedChain & initial, RegistrationReport & report)
{
  FittedChain chain{ choice.chain, choice.chain.steps.size() - initial.steps.size() - 1 };
  if (chain.links > 0 && !Unfold(choice.pair.executor, { {}, ExtentOf(fixed.region.size), fixed.BufferToWorld() },
                                 chain.links, chain, chain.places))
  {
    report.Doubt("the deformation bends so sharply that its field folds between voxels; raise the smoothness");
  }
  return chain;
}

// The images as the survey has them prepared, which no plan changes.
Pair
PairToJudgeOn(const Inputs & inputs, const Pair & like, const Survey & survey, const PackedChain & chain)
{
  return inputs.Prepared(like, survey.fixedIgnored, survey.movingIgnored, LinearPartOf(chain));
}

// An initial transform is the caller's own evidence, as landmarks are.
void
CompareWithInitial(const Pair &         pair,
                   const PackedChain &  initial,
                   const PackedChain &  chain,
                   RegistrationReport & report)
{
  const Information before = pair.SimilarityUnder(initial);
  report.similarityBefore = before.mutual;
  if (!pair.IsConstant() && IsComparable(before, pair.SimilarityUnder(chain)))
  {
    JudgeSimilarity(before.mutual, report);
  }
}

// Links come first, then the caller's initial steps, which are kept in double, then one map.
Chain
Unpacked(const Executor & executor, const FittedChain & packed, const Chain & initial)
{
  Chain chain = Unpack(executor, packed, packed.links);
  chain.insert(chain.end(), initial.begin(), initial.end());
  chain.emplace_back(std::get<AffineMap>(packed.steps.back()));
  return chain;
}

// Taking the voxels through the links is most of a warp, and the search for folds has done that.
void
WarpMoving(const Executor &           executor,
           const Inputs &             inputs,
           const FittedChain &        chain,
           const RegistrationTask &   task,
           const RegistrationResult & result)
{
  const ImageView &    fixed = task.fixed.image;
  const OutputView &   warped = task.warped;
  ImageView            source = task.moving.image;
  CompiledChain<float> compiled = Compile<float>(chain, warped.indexToWorld, source.indexToWorld.Inverse());
  if (chain.places && !compiled.isAligned && warped.region.start == Index{} &&
      warped.region.size == fixed.region.size && warped.indexToWorld.rows == fixed.BufferToWorld().rows)
  {
    compiled.links.erase(compiled.links.begin(), compiled.links.begin() + static_cast<std::ptrdiff_t>(chain.links));
    compiled.starts = chain.places;
  }
  const Resident held = executor.Keep(inputs.movingPixels);
  source.resident = inputs.movingPixels ? &held : source.resident;
  ResampleOn(executor, source, result.transform, warped,
             { task.settings.interpolation, true, PixelValue::Nearest(result.report.outside, warped.type) }, {},
             &compiled);
}

/** Chooses, fits and judges. */
FittedChain
FitAndAssess(const Executor &         executor,
             const Inputs &           inputs,
             const RegistrationTask & task,
             const Chain &            given,
             Monitor &                monitor,
             RegistrationReport &     report)
{
  const GuideSource guides(task.settings.guidance, report.warnings);
  const PackedChain initial = Pack<float>(executor, given);
  Pair              whole = inputs.Whole(executor, task.settings, monitor);
  monitor.EndPhase("prepare");

  const std::optional<ChosenPlan> choice = ChoosePlan(inputs, std::move(whole), guides, task.settings, initial);
  choice ? NoteChoice(*choice, task.settings, report) : RefuseAsApart(task);
  const Survey survey = choice->survey ? *choice->survey : SurveyFor(inputs, choice->pair, choice->plan);
  FittedChain  chain = Unfolded(*choice, task.fixed.image, initial, report);

  const Pair judged = PairToJudgeOn(inputs, choice->pair, survey, chain);
  if (!Assess(judged, guides, survey, chain, task.fixed.mask || task.moving.mask, report))
  {
    RefuseAsApart(task);
  }
  task.settings.initial ? CompareWithInitial(judged, initial, chain, report) : void();
  MentionScale(std::get<AffineMap>(chain.steps.back()), judged.dimension, report);
  if (const PackedChain & reverse = choice->reverse; !reverse.steps.empty())
  {
    report.reverse = Unpack(executor, reverse, reverse.steps.size() - 1);
    report.reverse.emplace_back(std::get<AffineMap>(reverse.steps.back()));
  }
  return chain;
}
} // namespace

RegistrationResult
RegisterOn(const Executor & executor, const RegistrationTask & task)
{
  Monitor            monitor(executor, task.settings);
  RegistrationResult result;
  const Inputs       inputs = InputsOf(executor, task);
  const Chain        initial = InitialOf(task);
  const FittedChain  chain = FitAndAssess(executor, inputs, task, initial, monitor, result.report);
  result.transform = Unpacked(executor, chain, initial);
  WarpMoving(executor, inputs, chain, task, result);
  monitor.EndPhase("warp");
  result.report.stages = monitor.times;
  result.report.history = monitor.history;
  return result;
}

RegistrationReport
AssessOn(const Executor & executor, const RegistrationTask & task, Chain transform)
{
  Monitor            monitor(executor, task.settings);
  RegistrationReport report;
  Plan               affine;
  affine.stages = { { TransformKind::Affine } };
  transform.emplace_back(AffineMap());
  const Inputs      inputs = InputsOf(executor, task);
  const GuideSource guides(task.settings.guidance, report.warnings);
  const PackedChain chain = Pack<float>(executor, transform);
  const Pair        whole = inputs.Whole(executor, task.settings, monitor);
  const Survey      survey = SurveyFor(inputs, whole, affine);
  if (!Assess(PairToJudgeOn(inputs, whole, survey, chain), guides, survey, chain, false, report))
  {
    report.Doubt("the images do not overlap under the transform", Verdict::Failed);
  }
  MentionScale(LinearPartOf(chain), whole.dimension, report);
  report.outside = whole.moving.background;
  return report;
}
} // namespace clreg
