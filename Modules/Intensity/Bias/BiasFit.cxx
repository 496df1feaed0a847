#include "Bias/BiasFit.h"

#include "Bias/Sharpen.h"
#include "BiasFieldMath.h"
#include "BiasFieldProgram.h"
#include "Compute/Blocks.h"
#include "Compute/Volume.h"
#include "Compute/WideCounts.h"

namespace clreg
{
namespace
{
constexpr float LeastBiasDenominator = 0.1F * std::numeric_limits<float>::epsilon(); // What stock ITK takes for 0.

std::vector<Wide>
CountBiasVotes(
  const Executor & executor, int count, BiasBins bins, const Buffer & logs, const Buffer & weights, const Buffer & bias)
{
  if (executor.OnDevice())
  {
    const int  span = std::clamp<int>(count / (8 * executor.Info().computeUnits), 256, BiasVotersPerGroup);
    const auto launch = [&](const Buffer & cells)
    {
      executor.Launch({ BiasFieldProgram, "CountBiasVotes" }, OverGroups(DivideUp(count, span)), count, span, bins,
                      logs, weights, bias, cells);
    };
    return CountOnDevice(executor, bins.count, launch);
  }
  const auto vote = [&](std::ptrdiff_t begin, std::ptrdiff_t end, Wide * cells)
  {
    for (std::ptrdiff_t n = begin; n < end; ++n)
    {
      float t = 0;
      if (const int bin = BiasBinOf(bins, HostData(logs)[n] - HostData(bias)[n], &t);
          bin >= 0 && HostData(weights)[n] > 0)
      {
        cells[bin] += (1U << BiasVoteBits) - UpperBiasVote(t);
        cells[bin + 1] += UpperBiasVote(t);
      }
    }
  };
  return CountOnHost(executor, bins.count, count, vote);
}
} // namespace

BiasSamples::BiasSamples(const Executor & executor, const BiasInputs & inputs, const BiasSettings & settings)
{
  const Extent whole = ExtentOf(inputs.image.region.size);
  axes = { { { whole.x, settings.strides[0] }, { whole.y, settings.strides[1] }, { whole.z, settings.strides[2] } } };
  size = { axes[0].Count(), axes[1].Count(), axes[2].Count() };
  logs = executor.Allocate(CountOf(size));
  weights = executor.Allocate(CountOf(size));
  before = executor.Allocate<int>(CountOf(size));
  const auto takeRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::array<std::vector<double>, 3> rows;
    rows.fill(std::vector<double>(whole.x, 1));
    const std::array<Mask, 3> images{ inputs.image, inputs.mask, inputs.confidence };
    for (std::ptrdiff_t row = begin; row < end; ++row)
    {
      const int first =
        (axes[2].VoxelOf(static_cast<int>(row / size.y)) * whole.y + axes[1].VoxelOf(static_cast<int>(row % size.y))) *
        whole.x;
      for (std::size_t n = 0; n < images.size(); ++n)
      {
        if (const Mask & image = images[n])
        {
          LoadBlock(Fetch(executor, *image), first, whole.x, rows[n].data());
        }
      }
      for (int sample = 0; sample < size.x; ++sample)
      {
        const int  x = axes[0].VoxelOf(sample);
        const auto value = static_cast<float>(rows[0][x]);
        const bool isMarked = inputs.mask && inputs.label ? rows[1][x] == *inputs.label : rows[1][x] != 0;
        const bool counts =
          isMarked && rows[2][x] > 0 && std::isfinite(value) && (value > 0 || !settings.countsOnlyPositive);
        HostData(logs)[row * size.x + sample] = !counts ? 0 : value > 0 ? std::log(value) : value;
        HostData(weights)[row * size.x + sample] = counts ? static_cast<float>(rows[2][x]) : 0;
      }
    }
  };
  executor.ParallelForRows(size, takeRows);
  for (int n = 0, last = -1; n < CountOf(size); ++n)
  {
    HostData<int>(before)[n] = last;
    last = HostData(weights)[n] > 0 ? n : last;
  }
}

BiasFit::BiasFit(const Executor & executor, const BiasSamples & samples)
  : m_Executor(executor)
  , m_Samples(samples)
  , m_Logs(executor.Borrow(samples.logs.get(), CountOf(samples.size) * sizeof(float)))
  , m_Weights(executor.Borrow(samples.weights.get(), CountOf(samples.size) * sizeof(float)))
  , m_Before(executor.Borrow(samples.before.get(), CountOf(samples.size) * sizeof(int)))
{
}

void
BiasFit::StartLevel(const BiasLattice & lattice)
{
  const auto mapOf = [&](SplineMapKind kind) { return SplineMap(m_Executor, kind, m_Samples.axes, lattice); };
  m_Maps = { mapOf(SplineMapKind::Values), mapOf(SplineMapKind::Numerators) };
  m_Denominators =
    m_Executor.Download(mapOf(SplineMapKind::Denominators)(m_Executor, m_Weights), lattice.values.size());
  Evaluate(lattice);
}

void
BiasFit::Evaluate(const BiasLattice & lattice)
{
  const Buffer bias = m_Maps[0](m_Executor, m_Executor.Upload(lattice.values));
  m_Survey = SumOverVoxels<SurveyBiasedVoxel>(m_Executor, { BiasFieldProgram, "SurveyBiasedVoxels" }, m_Samples.size,
                                              m_Logs, m_Weights, m_Before, m_Bias ? m_Bias : bias, bias);
  m_Bias = bias;
}

double
BiasFit::Improve(const BiasSettings & settings, BiasLattice & lattice)
{
  const double binWidth = (m_Survey.highest - m_Survey.lowest) / static_cast<double>(settings.bins - 1);
  if (!(binWidth > 0))
  {
    return 0; // All values are alike, or none counts.
  }
  const BiasBins            bins{ static_cast<float>(m_Survey.lowest), static_cast<float>(1 / binWidth),
                       static_cast<int>(settings.bins) };
  const auto                count = static_cast<int>(CountOf(m_Samples.size));
  const std::vector<double> places = ExpectedBins(CountBiasVotes(m_Executor, count, bins, m_Logs, m_Weights, m_Bias),
                                                  settings.width / binWidth, settings.noise);
  std::vector<float>        expected(places.size());
  std::transform(places.begin(), places.end(), expected.begin(),
                 [&](double place) { return static_cast<float>(m_Survey.lowest + place * binWidth); });

  const Buffer residuals = m_Executor.Allocate(count);
  ForEachVoxel<FindBiasResidual>(m_Executor, { BiasFieldProgram, "FindBiasResiduals" }, m_Samples.size, bins,
                                 m_Executor.Upload(expected), m_Logs, m_Weights, m_Bias, residuals);
  const std::vector<float> numerators = m_Executor.Download(m_Maps[1](m_Executor, residuals), lattice.values.size());
  BiasLattice              improved = lattice; // Kept apart until the device has done its part.
  for (std::size_t n = 0; n < numerators.size(); ++n)
  {
    const float step = numerators[n] / m_Denominators[n];
    improved.values[n] += m_Denominators[n] > LeastBiasDenominator && std::isfinite(step) ? step : 0;
  }
  Evaluate(improved);
  lattice = std::move(improved);
  const double mean = m_Survey.first / m_Survey.third;
  return std::sqrt(std::max(m_Survey.second - mean * m_Survey.first, 0.0) / (m_Survey.third - 1)) / (1 + mean);
}

double
BiasFit::MeanBias() const
{
  const std::vector<float> bias = m_Executor.Download(m_Bias, CountOf(m_Samples.size));
  const auto               counted = [](float value, float weight) { return weight > 0 ? value : 0; };
  return std::inner_product(bias.begin(), bias.end(), HostData(m_Samples.weights), 0.0, std::plus(), counted) /
         std::max(m_Survey.third, 1.0);
}
} // namespace clreg
