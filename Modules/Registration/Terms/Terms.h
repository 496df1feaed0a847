#pragma once

#include "Images/Pair.h"
#include "Models/Knots.h"
#include "Terms/Gradient.h"

namespace clreg
{
/** A term on one level of one model, at the parameters as they are. Higher is better. */
struct BoundTerm
{
  double                  weight;
  std::function<double()> value; ///< Without the weight. Comes before any term's addGradient, and waits for the device.
  std::function<void()>   addGradient; ///< With the weight, to the gradient of the state that it is bound to.
};

/** What a term sees while a link is fitted. */
struct LinkState
{
  const Pair &        pair;
  const PackedChain & chain; ///< The whole deformation before this link, which a point takes after it.
  const Field &       field; ///< The same at each of the level's voxels.
  const LinkGrid &    grid;
  const Buffer &      controlPoints; ///< The link's, as the optimiser moves them.
  LinkGradient &      gradient;
  Buffer              fixed; ///< The level's values, as a VoxelMetric takes them.
  int                 shrink = 1;
  const Field *       reverse = nullptr; ///< From the moving image back, on a level that has `consistency`.
  mutable Buffer      knotMoves{};

  /** DeformationAtKnots, found once for all terms. */
  const Buffer &
  KnotMoves() const
  {
    return knotMoves ? knotMoves : knotMoves = DeformationAtKnots(pair.executor, grid, field);
  }
};

/** What a term sees while linear maps are fitted. */
struct SampleState
{
  const Pair &        pair;
  const Samples &     samples;
  const ImageLevel &  moving;
  MapGradient &       gradient;
  const PackedChain * before = nullptr; ///< What the samples went through, and then
  AffineMap           worldToFrame{};   ///< this.
  int                 shrink = 1;
};

struct TermSetting
{
  const char * name;
  double       usual, lowest, highest;
  bool         isWhole = false;
};

/** What a term looks at, beside the transform. */
enum class TermInput
{
  Intensities, ///< If it is a similarity.
  Labels,      ///< It is bound once for each of their planes.
  Landmarks,
  ReverseFit
};

/** The terms that its functions get have every setting, and the level's weight. */
struct TermKind
{
  std::string              name;
  std::optional<Metric>    metric; ///< How a similarity is reported. A penalty has none.
  std::vector<TermSetting> settings;
  BoundTerm (*forLink)(const Term &, const LinkState &);                ///< If it suits deformations.
  BoundTerm (*forSamples)(const Term &, const SampleState &) = nullptr; ///< If it suits linear models.
  TermInput input = TermInput::Intensities;
  Term (*reversed)(const Term &) = nullptr; ///< With the images swapped, if that changes it.
};

const std::vector<TermKind> &
TermKinds();

/** Throws an InputError that lists the names there are. */
const TermKind &
KindOf(const Term & term);

/** Adds those that it lacks. */
void
FillSettings(Term & term);

/** Those with a weight on this level, similarities first. */
std::vector<Term>
TermsOn(const Stage & stage, const Level & level);

/** The terms that look at one pair of images. */
struct TermGroup
{
  Pair              pair;
  std::vector<Term> terms;
};

/** The first has the first similarity, and all that is none. Throws an InputError for a term that lacks its input. */
std::vector<TermGroup>
ByImages(const Pair & pair, const std::vector<Term> & terms);

/** Whether the level is fitted in both directions, for the sake of `consistency`. */
bool
IsSymmetric(const Stage & stage, const Level & level);

/** The same terms with the images swapped. */
std::vector<Term>
Reversed(std::vector<Term> terms);

/** Of the first similarity. */
Metric
MetricOf(const std::vector<Term> & terms);

BoundTerm
Similarity(const Term & term, const LinkState & link, const std::shared_ptr<VoxelMetric> & metric);

/** Its value is that of the best map. */
BoundTerm
Similarity(const Term & term, const SampleState & state, const std::shared_ptr<SampledMetric> & metric);

/** `total` is in the gradient's units: minus the penalty, times its weight and the level's voxels. */
BoundTerm
Penalty(const Term & term, const LinkState & link, std::function<double()> total, std::function<void()> addGradient);

// Each is defined in a file of this folder.
#define CLREG_TERMS(TERM)      \
  TERM(MutualInformationTerm)  \
  TERM(LocalCorrelationTerm)   \
  TERM(SelfSimilarityTerm)     \
  TERM(GradientFieldsTerm)     \
  TERM(CorrelationTerm)        \
  TERM(MeanSquaresTerm)        \
  TERM(SquaredDifferencesTerm) \
  TERM(LabelsTerm)             \
  TERM(LandmarksTerm)          \
  TERM(BendingEnergyTerm)      \
  TERM(StrainTerm)             \
  TERM(ConsistencyTerm)        \
  TERM(DiffusionTerm)

#define CLREG_DECLARE_TERM(Name) TermKind Name();
CLREG_TERMS(CLREG_DECLARE_TERM)
} // namespace clreg
