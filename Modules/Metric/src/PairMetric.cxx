#include "Compute/BackendChoice.h"
#include "Compute/HostMemory.h"
#include "Compute/Volume.h"
#include "Intensity/Pointwise.h"
#include "Measures.h"
#include "MovingImage.h"

namespace clreg
{
namespace
{
std::optional<SplineLayout>
FirstLinkOf(const PackedChain & chain)
{
  const auto * link = chain.steps.empty() ? nullptr : std::get_if<SplineLayout>(&chain.steps.front());
  return link != nullptr ? std::optional(*link) : std::nullopt;
}

bool
IsSameGrid(const std::optional<SplineLayout> & a, const std::optional<SplineLayout> & b)
{
  return a && b
           ? a->knotToWorld.rows == b->knotToWorld.rows && IndexOf(a->size) == IndexOf(b->size) && a->order == b->order
           : !a && !b;
}

// docs/explanation/performance.md says where these come from.
double
CoreSecondsOfRegistration(const MetricSetup & setup, bool isLinear)
{
  constexpr double iterations = 50;
  const double     windows = setup.kind == MetricKind::NeighborhoodCorrelation ? 5e-8 : 0;
  return iterations * (windows + (isLinear ? 3e-8 : 7e-8)) * static_cast<double>(setup.sampleCount) +
         3e-8 * static_cast<double>(setup.moving.region.Count());
}

void
StoreMoments(const Executor &    executor,
             const MetricSetup & setup,
             const SampleList &  list,
             const Buffer &      pulls,
             const AffineMap &   pullToWorld,
             MetricResult &      result)
{
  const Extent       size = ExtentOf(setup.domain.region.size);
  const Point<float> middle{ static_cast<float>(size.x - 1) / 2, static_cast<float>(size.y - 1) / 2,
                             static_cast<float>(size.z - 1) / 2 };
  const ProductSums  sums = SumProducts(executor, list, pulls, middle, true);
  const AffineMap    moments = pullToWorld * AffineMap{ { sums[0], sums[1], sums[2] } };
  result.moments = moments * setup.domain.indexToWorld.Transposed();
  result.centre = setup.domain.BufferToWorld()({ middle.x, middle.y, middle.z });
}

// A B-spline takes what each of its control points gathers, and a field each sample's own pull.
void
AddToParameters(const Executor &       executor,
                const MetricSetup &    setup,
                const SampleList &     list,
                const Buffer &         pulls,
                const AffineMap &      pullToParameters,
                std::ptrdiff_t         controlPoints,
                const DerivativeView & derivative)
{
  const bool           isSpline = list.gather.has_value();
  const std::ptrdiff_t count = isSpline ? controlPoints : list.count;
  const std::ptrdiff_t vectorStep = isSpline ? 1 : setup.dimension;
  const std::ptrdiff_t componentStep = isSpline ? controlPoints : 1;
  const Buffer         vectors = list.gather ? list.gather->Apply(executor, pulls) : pulls;
  const Buffer         onHost = executor.OnDevice() ? HostPool().Take(count * sizeof(Quad)) : vectors;
  if (executor.OnDevice())
  {
    executor.Read(onHost.get(), vectors, 0, count * sizeof(Quad));
  }
  const auto addTo = [&](auto * parameters)
  {
    const auto addRange = OneByOne(
      [&](std::ptrdiff_t n)
      {
        const Quad           pull = HostData<Quad>(onHost)[n];
        const std::ptrdiff_t place = isSpline ? n : list.voxels[n];
        for (int axis = 0; axis < setup.dimension && place >= 0; ++axis)
        {
          const auto & row = pullToParameters.rows[axis];
          parameters[place * vectorStep + axis * componentStep] +=
            static_cast<std::remove_pointer_t<decltype(parameters)>>(row[0] * pull.x + row[1] * pull.y +
                                                                     row[2] * pull.z);
        }
      });
    executor.ParallelFor(count, isSpline || setup.isDense ? 16384 : count, addRange);
  };
  derivative.type == PixelType::Float32 ? addTo(static_cast<float *>(derivative.values))
                                        : addTo(static_cast<double *>(derivative.values));
}
} // namespace

std::string
RefusalOf(const MetricSetup & setup)
{
  const auto isUsable = [](const ImageView & grid)
  { return grid.region.Count() > 0 && grid.region.Count() <= MostSliceVoxels && grid.indexToWorld.IsInvertible(); };
  if (!isUsable(setup.moving) || !isUsable(setup.domain) || (setup.movingMask && !isUsable(setup.movingMask->grid)) ||
      setup.sampleCount == 0 || setup.sampleCount > MostSliceVoxels)
  {
    return "an image or the set of samples is empty or has more than 2^30 points, or a grid is not finite";
  }
  const Index & size = setup.moving.region.size;
  const bool    isThin = *std::min_element(size.begin(), size.begin() + setup.dimension) < 4;
  return isThin && setup.gradientSigma > 0 ? "the moving image is too thin for the gradient filter" : "";
}

struct PairMetric::State
{
  std::optional<SplineLayout> firstLink;
  MovingImage                 moving;
  SampleList                  list;
  Resident                    home;
};

PairMetric::PairMetric(MetricSetup setup)
  : m_Setup(std::move(setup))
{
}

PairMetric::~PairMetric() = default;

std::string
PairMetric::RefusalOf(const Chain & chain) const
{
  constexpr std::ptrdiff_t          mostControlPoints = std::ptrdiff_t{ 1 } << 24U;
  const std::optional<SplineLayout> first = FirstLinkOf(LayOut(chain));
  if (first && first->order == FieldOrder)
  {
    return IndexOf(first->size) == m_Setup.domain.region.size
             ? ""
             : "the displacement field's size is not the virtual domain's";
  }
  return first && CountOf(first->size) > mostControlPoints ? "the B-spline has more than 2^24 control points" : "";
}

// Once Auto has settled on the CPU it stays there, since every move would prepare the images again.
template <typename TJob>
BackendReport
PairMetric::Run(Execution execution, const Chain & chain, TJob && job)
{
  const std::optional<SplineLayout> first = FirstLinkOf(LayOut(chain));
  Workload                          workload;
  workload.coreSeconds = CoreSecondsOfRegistration(m_Setup, !first);
  workload.ignoresHistory = true;
  workload.details = std::to_string(m_Setup.sampleCount) + " samples";
  execution.backend = m_ReasonForCPU.empty() ? execution.backend : Backend::CPU;

  const auto withState = [&](const Executor & executor)
  {
    if (!m_State || !executor.Holds(m_State->home) || !IsSameGrid(first, m_State->firstLink))
    {
      m_State.reset();
      SampleList     list(executor, m_Setup, first);
      const Resident home = executor.Keep(list.samples);
      m_State = std::make_unique<State>(
        State{ first, { executor, m_Setup, ToFloat(executor, m_Setup.moving) }, std::move(list), home });
    }
    job(executor, *m_State);
  };
  BackendReport report = RunOnBackend(execution, workload, withState);
  report.fallbackReason = m_ReasonForCPU += report.fallbackReason;
  return report;
}

BackendReport
PairMetric::Prepare(const Execution & execution, const Chain & chain)
{
  return Run(execution, chain, [](const Executor & executor, const State &) { executor.Finish(); });
}

BackendReport
PairMetric::Evaluate(const Execution &                     execution,
                     const Chain &                         chain,
                     const std::optional<DerivativeView> & derivative,
                     MetricResult &                        result)
{
  const auto evaluate = [&](const Executor & executor, const State & state)
  {
    const SampleList & list = state.list;
    result = {};
    if (list.count == 0)
    {
      return;
    }
    const auto     compiled = Compile<float>(Pack<float>(executor, chain), m_Setup.domain.BufferToWorld(),
                                         m_Setup.moving.BufferToWorld().Inverse());
    const Buffer   seen = state.moving.See(executor, list, compiled, derivative.has_value());
    const Weighing weighing = Measure(executor, m_Setup, list, seen, state.firstLink && !list.gather, result);
    if (!derivative || weighing.scale == 0)
    {
      return;
    }
    WeighGradients(executor, list, seen, weighing);
    const AffineMap pullToWorld =
      AffineMap::Scaling({ weighing.scale, weighing.scale, weighing.scale }) * state.moving.GradientToWorld();
    if (!state.firstLink)
    {
      StoreMoments(executor, m_Setup, list, seen, pullToWorld, result);
      return;
    }
    AddToParameters(executor, m_Setup, list, seen, LinearPartOf(chain).Transposed() * pullToWorld,
                    CountOf(state.firstLink->size), *derivative);
  };
  return Run(execution, chain, evaluate);
}
} // namespace clreg
