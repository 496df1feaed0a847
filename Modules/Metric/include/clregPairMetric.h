// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregPairMetric_h
#define clregPairMetric_h

#include "clregBackend.h"
#include "clregChain.h"

#include <functional>
#include <optional>

// ITK's v4 metrics, with their signs and scales. The callbacks run on many threads at once.
namespace clreg
{
enum class MetricKind
{
  MeanSquares,
  Correlation,
  Mattes,
  NeighborhoodCorrelation
};

/** For neighbourhood correlation. */
struct WindowSettings
{
  Index  radius{};
  double epsilon = 0; ///< A window whose sum of squares is no larger is flat.
};

/** A metric between two images on one grid. */
struct GridMetric
{
  MetricKind     kind = MetricKind::MeanSquares;
  int            bins = 0;
  WindowSettings windows{};
  bool           smoothsGradient = false;
};

struct FixedSample
{
  Vector point; ///< In the virtual domain's world.
  double value; ///< For Mattes, the fixed value's bin.
};

struct MovingMask
{
  ImageView                        grid; ///< Its pixels are not read.
  std::function<bool(std::size_t)> counts;
};

/** Settles whether the chain's B-spline moves a point that is within rounding of a face of its domain. */
using SplineTest = std::function<bool(const Vector &)>;

inline constexpr std::size_t  MostMetricBins = 1024;
inline constexpr std::int64_t MostWindowRadius = 32;

struct MetricSetup
{
  MetricKind                kind = MetricKind::MeanSquares;
  int                       dimension = 3;
  ImageView                 moving;
  std::optional<MovingMask> movingMask;
  double gradientSigma = 0; ///< Of the smoothed gradient, in world units. 0 means central differences.

  ImageView   domain;         ///< The virtual grid. Its pixels are not read.
  bool        isDense = true; ///< Sample n is the domain's voxel n.
  std::size_t sampleCount = 0;

  /** Nothing for a sample that is outside the fixed image or its mask. */
  std::function<std::optional<FixedSample>(std::size_t)> sampleAt;

  std::function<SplineTest()> newSplineTest;

  int    bins = 0; ///< For Mattes, as are the moving image's lowest and highest values.
  double lowest = 0;
  double highest = 0;

  WindowSettings     windows{}; ///< They need dense samples.
  std::vector<float> repeats{}; ///< How often each voxel's window counts. Empty means once.
};

/** Why a PairMetric cannot be made of this. Empty if it can. */
std::string
RefusalOf(const MetricSetup & setup);

/** Where the derivative by a B-spline's or a field's parameters goes, in ITK's order. It starts as zeros. */
struct DerivativeView
{
  void *    values = nullptr;
  PixelType type = PixelType::Float64;
};

struct MetricResult
{
  std::size_t           validCount = 0;
  std::optional<double> value; ///< Nothing without valid samples. The correlation of a constant is 0.
  std::vector<double>   jointPdf;

  /** For a linear chain, the derivative by the entries of a map that acts on a point less `centre`. */
  AffineMap moments{ {} };
  Vector    centre{};
};

/** Keeps the images and the samples on a backend between evaluations. */
class PairMetric
{
public:
  /** What `setup` points to must stay valid. */
  explicit PairMetric(MetricSetup setup);
  PairMetric(const PairMetric &) = delete;
  PairMetric &
  operator=(const PairMetric &) = delete;
  ~PairMetric();

  /** Only a chain's first step may be other than linear. This says why even so it cannot be evaluated, if it cannot. */
  std::string
  RefusalOf(const Chain & chain) const;

  /** Optional: does now what the first evaluation would. */
  BackendReport
  Prepare(const Execution & execution, const Chain & chain);

  /** Without `derivative`, gives only the value. */
  BackendReport
  Evaluate(const Execution &                     execution,
           const Chain &                         chain,
           const std::optional<DerivativeView> & derivative,
           MetricResult &                        result);

private:
  struct State;

  template <typename TJob>
  BackendReport
  Run(Execution execution, const Chain & chain, TJob && job);

  MetricSetup            m_Setup;
  std::unique_ptr<State> m_State;
  std::string            m_ReasonForCPU;
};
} // namespace clreg

#endif
