#pragma once

#include "Bias/SplineLattice.h"
#include "Compute/Voxels.h"

namespace clreg
{
/** The fitted voxels on the host, in the form of BiasFieldMath.h. */
struct BiasSamples
{
  BiasSamples(const Executor & executor, const BiasInputs & inputs, const BiasSettings & settings);

  SampledAxes axes;
  Extent      size;
  Buffer      logs;
  Buffer      weights;
  Buffer      before;
};

/** N4's iterations on one backend. All that outlasts it is the lattice, so another can go on from that. */
class BiasFit
{
public:
  BiasFit(const Executor & executor, const BiasSamples & samples);

  /** Before the first iteration, and whenever the lattice has been refined. */
  void
  StartLevel(const BiasLattice & lattice);

  /** Returns the coefficient of variation of the factor by which the bias changed. */
  double
  Improve(const BiasSettings & settings, BiasLattice & lattice);

  std::size_t
  Counted() const
  {
    return static_cast<std::size_t>(m_Survey.third);
  }

  /** Of the bias's logarithm, over the voxels that count. */
  double
  MeanBias() const;

private:
  void
  Evaluate(const BiasLattice & lattice);

  const Executor &          m_Executor;
  const BiasSamples &       m_Samples;
  Buffer                    m_Logs;
  Buffer                    m_Weights;
  Buffer                    m_Before;
  Buffer                    m_Bias;
  VoxelTotals               m_Survey;
  std::vector<SeparableMap> m_Maps; // The values' and the numerators'.
  std::vector<float>        m_Denominators;
};
} // namespace clreg
