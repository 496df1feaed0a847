#include "Bias/SplineLattice.h"

#include "BandMath.h"
#include "BandProgram.h"
#include "Compute/Volume.h"
#include "Compute/Voxels.h"

#include <numeric>

namespace clreg
{
namespace
{
// Of the order + 1 control points under a point that is `t` into its span, by de Boor's recursion.
std::vector<double>
BasisAt(double t, int order)
{
  std::vector<double> basis(order + 1);
  basis[0] = 1;
  for (int degree = 1; degree <= order; ++degree)
  {
    for (int n = degree; n >= 0; --n)
    {
      basis[n] = ((n > 0 ? (t + degree - n) * basis[n - 1] : 0) + (n + 1 - t) * basis[n]) / degree;
    }
  }
  return basis;
}

std::vector<SeparableMap::Entry>
EntriesAlong(SplineMapKind kind, const SampledAxis & axis, int controlPoints, int order)
{
  if (axis.length == 1)
  {
    return { { 0, 0, 1 } };
  }
  constexpr double                 shortOfEnd = 1e-3; // In voxels: stock ITK's domain lacks its far face.
  std::vector<SeparableMap::Entry> entries;
  for (int sample = 0; sample < axis.Count(); ++sample)
  {
    const double place = std::min<double>(axis.VoxelOf(sample), axis.length - 1 - shortOfEnd) *
                         (controlPoints - order) / (axis.length - 1);
    const auto                first = static_cast<int>(place);
    const std::vector<double> basis = BasisAt(place - first, order);
    const double              squares = std::inner_product(basis.begin(), basis.end(), basis.begin(), 0.0);
    for (int n = 0; n <= order; ++n)
    {
      const double sum = basis[n] * basis[n] * (kind == SplineMapKind::Numerators ? basis[n] / squares : 1);
      entries.push_back(kind == SplineMapKind::Values ? SeparableMap::Entry{ sample, first + n, basis[n] }
                                                      : SeparableMap::Entry{ first + n, sample, sum });
    }
  }
  return entries;
}
} // namespace

SeparableMap::SeparableMap(const Executor &                          executor,
                           Extent                                    inputSize,
                           Extent                                    outputSize,
                           const std::array<std::vector<Entry>, 3> & entries)
  : m_InputSize(inputSize)
  , m_OutputSize(outputSize)
{
  for (int axis = 0; axis < 3; ++axis)
  {
    std::vector<Entry> sorted = entries[axis];
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const Entry & a, const Entry & b) { return a.output < b.output; });
    std::vector<int>   rows(3 * AlongAxis(outputSize, axis));
    std::vector<float> weights(sorted.size());
    for (int n = static_cast<int>(sorted.size()) - 1; n >= 0; --n)
    {
      int * row = &rows[3 * sorted[n].output];
      row[0] = sorted[n].input;
      ++row[1];
      row[2] = n;
      weights[n] = static_cast<float>(sorted[n].weight);
    }
    m_Rows[axis] = executor.Upload(rows);
    m_Weights[axis] = executor.Upload(weights);
  }
}

// The pass along x reads with gaps, so it is made where the image is smallest.
Buffer
SeparableMap::operator()(const Executor & executor, Buffer input) const
{
  Index size = IndexOf(m_InputSize);
  for (const int axis : CountOf(m_InputSize) < CountOf(m_OutputSize) ? std::array{ 0, 1, 2 } : std::array{ 2, 1, 0 })
  {
    const Extent before = ExtentOf(size);
    size[axis] = AlongAxis(m_OutputSize, axis);
    const Buffer output = executor.Allocate(CountOf(ExtentOf(size)));
    ForEachVoxel<ApplyBandRow>(executor, { BandProgram, "ApplyBand" }, ExtentOf(size), axis, before, m_Rows[axis],
                               m_Weights[axis], input, output);
    input = output;
  }
  return input;
}

SeparableMap
SplineMap(const Executor & executor, SplineMapKind kind, const SampledAxes & axes, const BiasLattice & lattice)
{
  const Extent samples{ axes[0].Count(), axes[1].Count(), axes[2].Count() };
  const Extent points = ExtentOf(lattice.size);
  const auto   along = [&](int axis) { return EntriesAlong(kind, axes[axis], AlongAxis(points, axis), lattice.order); };
  const bool   isToSamples = kind == SplineMapKind::Values;
  return { executor, isToSamples ? points : samples, isToSamples ? samples : points, { along(0), along(1), along(2) } };
}

// A B-spline is a binomial sum of order + 2 that are half as wide.
BiasLattice
Refined(const Executor & executor, const BiasLattice & lattice)
{
  const int                                       order = lattice.order;
  BiasLattice                                     refined{ {}, order, {} };
  std::array<std::vector<SeparableMap::Entry>, 3> entries;
  for (int axis = 0; axis < 3; ++axis)
  {
    const bool isFlat = lattice.size[axis] == 1;
    refined.size[axis] = isFlat ? 1 : 2 * lattice.size[axis] - order;
    entries[axis].assign(isFlat ? 1 : 0, { 0, 0, 1 });
    for (int coarse = 0; coarse < lattice.size[axis] && !isFlat; ++coarse)
    {
      double weight = std::ldexp(1.0, -order);
      for (int n = 0; n <= order + 1; ++n)
      {
        if (const int fine = 2 * coarse + n - order; fine >= 0 && fine < refined.size[axis])
        {
          entries[axis].push_back({ fine, coarse, weight });
        }
        weight *= (order + 1.0 - n) / (n + 1);
      }
    }
  }
  const Executor     host = executor.OnHost();
  const SeparableMap map(host, ExtentOf(lattice.size), ExtentOf(refined.size), entries);
  refined.values = host.Download(map(host, host.Upload(lattice.values)), CountOf(ExtentOf(refined.size)));
  return refined;
}
} // namespace clreg
