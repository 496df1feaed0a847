// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLImageMetric_h
#define itkCLImageMetric_h

#include "itkCLBackend.h"
#include "itkCLMetricInputs.h"
#include "itkCLOptimizedTransform.h"
#include "itkImageToImageMetricv4.h"

namespace itk
{
/** \class CLImageMetric
 * \brief Evaluates a stock v4 image metric on a GPU, or on vectorised CPU code.
 *
 * It handles scalar images of 2 or 3 dimensions, densely or at sampled points, with any fixed transform, interpolator
 * and mask. The moving side needs the stock linear interpolator, a default gradient filter or calculator, and an
 * ImageMaskSpatialObject if any mask. The moving transform is linear, or a B-spline or displacement field that is
 * optimised alone and followed by linear ones. Anything else goes to the stock class.
 *
 * The images and samples stay on the backend from Initialize() on. GetMovingImageGradientImage() is not filled.
 *
 * \ingroup CLRegistration
 */
template <typename TMetric>
class ITK_TEMPLATE_EXPORT CLImageMetric : public CLBackendSelector<TMetric>
{
public:
  void
  Initialize() override
  {
    m_Engine.reset();
    m_InputTimes.reset();
    m_OwesStockGradient = false;
    TMetric::Initialize();
    if (Accelerate())
    {
      this->RunOperation([this](const clreg::Execution & execution) { return m_Engine->Prepare(execution, m_Chain); });
    }
  }

protected:
  explicit CLImageMetric(clreg::MetricKind kind)
    : m_Kind(kind)
  {
  }

  /** Returns why the stock class has to do the work, if it has. */
  virtual std::string
  DescribeBins(clreg::MetricSetup & /*setup*/) const
  {
    return {};
  }

  /** Likewise. A metric with windows samples every voxel. */
  virtual std::string
  DescribeWindows(clreg::MetricSetup & /*setup*/) const
  {
    return {};
  }

  /** What a sample keeps of its fixed value. */
  virtual double
  FixedTermOf([[maybe_unused]] const typename TMetric::FixedImagePixelType & value) const
  {
    if constexpr (HasPlainImages)
    {
      return value;
    }
    return 0;
  }

  virtual void
  TakeResult(const clreg::MetricResult & /*result*/) const
  {
  }

  int
  Threads() const override
  {
    return static_cast<int>(this->GetMaximumNumberOfWorkUnits());
  }

  // Put off until the stock class turns out to need it.
  void
  ComputeMovingImageGradientFilterImage() const override
  {
    this->m_MovingImageGradientImage = nullptr;
    m_OwesStockGradient = true;
  }

  void
  InitializeForIteration() const override
  {
    m_IsAccelerated = Accelerate();
    // Stock correlation makes a pass over the samples here.
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    m_IsAccelerated ? Base::InitializeForIteration() : TMetric::InitializeForIteration();
  }

  void
  GetValueAndDerivativeExecute() const override
  {
    if (!m_IsAccelerated)
    {
      TMetric::GetValueAndDerivativeExecute();
      return;
    }
    auto &                               derivative = *this->m_DerivativeResult;
    std::optional<clreg::DerivativeView> view;
    if (this->GetComputeDerivative())
    {
      view = { derivative.data_block(), clreg::PixelTypeOf<typename TMetric::DerivativeValueType>() };
    }
    clreg::MetricResult result;
    this->RunOperation([&](const clreg::Execution & execution)
                       { return m_Engine->Evaluate(execution, m_Chain, view, result); });
    this->m_NumberOfValidPoints = result.validCount;
    TakeResult(result);
    if (this->VerifyNumberOfValidPoints(this->m_Value, derivative))
    {
      this->m_Value = static_cast<typename TMetric::MeasureType>(result.value.value());
      if constexpr (HasPlainImages)
      {
        if (view && clreg::KnotCountOf(m_Chain) == 0)
        {
          clreg::AddLinearDerivative(*this->GetMovingTransform(), result, derivative);
        }
      }
    }
  }

private:
  using Base = typename TMetric::Superclass;
  using MovingImage = typename TMetric::MovingImageType;
  using InputTimes = std::array<ModifiedTimeType, 9>;

  static constexpr unsigned int Dimension = TMetric::VirtualImageDimension;
  static constexpr bool         HasPlainImages =
    clreg::IsSupportedImage<typename TMetric::FixedImageType> && clreg::IsSupportedImage<MovingImage> &&
    TMetric::FixedImageDimension == Dimension && TMetric::MovingImageDimension == Dimension;

  bool
  HasWindows() const
  {
    return m_Kind == clreg::MetricKind::NeighborhoodCorrelation;
  }

  // Readies the engine and the chain, or else the stock class.
  bool
  Accelerate() const
  {
    std::string refusal = "the images are not scalar, and all 2-D or all 3-D";
    if constexpr (HasPlainImages)
    {
      refusal = ReadyEngine();
    }
    if (!refusal.empty())
    {
      if (m_OwesStockGradient)
      {
        TMetric::ComputeMovingImageGradientFilterImage();
        m_OwesStockGradient = false;
      }
      this->ReportStockFallback(refusal);
    }
    return refusal.empty();
  }

  std::string
  ReadyEngine() const
  {
    clreg::FlatTransform flat = clreg::FlattenForOptimizer(*this->GetMovingTransform());
    m_Chain = std::move(flat.chain);
    if (!flat.refusal.empty())
    {
      return flat.refusal;
    }
    if (const InputTimes times = TimesOfInputs(); m_InputTimes != times)
    {
      clreg::MetricSetup setup;
      m_InputTimes = times;
      m_Refusal = Describe(setup);
      m_Engine = m_Refusal.empty() ? std::make_unique<clreg::PairMetric>(std::move(setup)) : nullptr;
    }
    return m_Engine ? m_Engine->RefusalOf(m_Chain) : m_Refusal;
  }

  // The stock class reads all of these afresh at each evaluation.
  InputTimes
  TimesOfInputs() const
  {
    const auto timeOf = [](const Object * object) { return object != nullptr ? object->GetMTime() : 0; };
    return { this->GetMTime(),
             timeOf(this->m_FixedImage),
             timeOf(this->m_MovingImage),
             timeOf(this->m_FixedImageMask),
             timeOf(this->m_MovingImageMask),
             timeOf(this->m_VirtualSampledPointSet),
             timeOf(this->m_VirtualSampledPointSet ? this->m_VirtualSampledPointSet->GetPoints() : nullptr),
             timeOf(this->m_FixedInterpolator),
             clreg::LatestChangeTo(*this->GetFixedTransform()) };
  }

  std::string
  Describe(clreg::MetricSetup & setup) const
  {
    if (this->m_MovingImage == nullptr || this->GetVirtualImage() == nullptr ||
        this->m_FixedInterpolator->GetInputImage() == nullptr ||
        (this->m_UseSampledPointSet && this->m_VirtualSampledPointSet == nullptr))
    {
      itkExceptionMacro(<< "call Initialize() first");
    }
    setup.kind = m_Kind;
    setup.dimension = Dimension;
    setup.moving = clreg::ViewOf(*this->m_MovingImage);
    setup.domain = clreg::GridOf<Dimension>(*this->GetVirtualImage());
    setup.isDense = !this->m_UseSampledPointSet;
    setup.sampleCount = this->GetNumberOfDomainPoints();
    setup.sampleAt = [this, isSparse = !setup.isDense && !HasWindows()](std::size_t n)
    { return SampleAt(n, isSparse); };
    setup.newSplineTest = [this] { return clreg::SplineTestOf(*clreg::FirstOptimized(*this->GetMovingTransform())); };
    for (const std::string & refusal :
         { DescribeGradient(setup), clreg::DescribeMask(this->m_MovingImageMask.GetPointer(), setup),
           DescribeBins(setup), DescribeWindows(setup), clreg::RefusalOf(setup) })
    {
      if (!refusal.empty())
      {
        return refusal;
      }
    }
    return {};
  }

  std::string
  DescribeGradient(clreg::MetricSetup & setup) const
  {
    setup.gradientSigma =
      this->m_UseMovingImageGradientFilter ? this->m_DefaultMovingImageGradientFilter->GetSigma() : 0;
    return this->m_MovingInterpolator->GetInputImage() != this->m_MovingImage
             ? "the moving interpolator reads another image"
             : clreg::MetricReader<Base>::RefusalOfMovingSide(*this);
  }

  // The fixed side is the stock class's own, so any transform, interpolator and mask work there.
  std::optional<clreg::FixedSample>
  SampleAt(std::size_t n, bool isSparse) const
  {
    typename TMetric::VirtualPointType point;
    if (isSparse)
    {
      point.CastFrom(this->m_VirtualSampledPointSet->GetPoint(n));
    }
    else
    {
      const auto * domain = this->GetVirtualImage();
      domain->TransformIndexToPhysicalPoint(domain->ComputeIndex(static_cast<OffsetValueType>(n)), point);
    }
    typename TMetric::FixedImagePointType mapped;
    typename TMetric::FixedImagePixelType value{};
    if (!this->TransformAndEvaluateFixedPoint(point, mapped, value))
    {
      return std::nullopt;
    }
    return clreg::FixedSample{ clreg::VectorOf(point), FixedTermOf(value) };
  }

  clreg::MetricKind                          m_Kind;
  mutable std::unique_ptr<clreg::PairMetric> m_Engine;
  mutable std::optional<InputTimes>          m_InputTimes;
  mutable std::string                        m_Refusal;
  mutable clreg::Chain                       m_Chain;
  mutable bool                               m_IsAccelerated = false;
  mutable bool                               m_OwesStockGradient = false;
};
} // namespace itk

#endif
