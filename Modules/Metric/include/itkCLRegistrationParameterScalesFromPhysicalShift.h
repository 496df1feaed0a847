// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLRegistrationParameterScalesFromPhysicalShift_h
#define itkCLRegistrationParameterScalesFromPhysicalShift_h

#include "clregShifts.h"
#include "itkCLBackend.h"
#include "itkCLImageViews.h"
#include "itkCLOptimizedTransform.h"
#include "itkRegistrationParameterScalesFromPhysicalShift.h"

namespace itk
{
/** \class CLRegistrationParameterScalesFromPhysicalShift
 * \brief RegistrationParameterScalesFromPhysicalShift, without moving every sample for every parameter.
 *
 * It handles a B-spline's scales, and the step scale of a B-spline or a plain displacement field, where only linear
 * transforms follow it. The superclass does the rest; for linear transforms it is quick already.
 *
 * \ingroup CLRegistration
 */
template <typename TMetric>
class ITK_TEMPLATE_EXPORT CLRegistrationParameterScalesFromPhysicalShift
  : public CLBackendSelector<RegistrationParameterScalesFromPhysicalShift<TMetric>>
{
public:
  itkCLClassMacro(CLRegistrationParameterScalesFromPhysicalShift);
  using Superclass = RegistrationParameterScalesFromPhysicalShift<TMetric>;
  using FloatType = typename Superclass::FloatType;

  void
  EstimateScales(typename Superclass::ScalesType & scales) override
  {
    const clreg::FlatTransform flat = FlattenOptimized();
    if (!flat.refusal.empty() || !std::holds_alternative<clreg::Spline>(flat.chain.front()))
    {
      Superclass::EstimateScales(scales);
      this->ReportStockFallback(flat.refusal.empty() ? "a displacement field has few scales" : flat.refusal);
      return;
    }
    this->SetScalesSamplingStrategy();
    this->SampleVirtualDomain();
    std::vector<clreg::Vector> points(this->m_SamplePoints.size());
    std::transform(this->m_SamplePoints.begin(), this->m_SamplePoints.end(), points.begin(),
                   [](const auto & point) { return clreg::VectorOf(point); });
    const double shift = clreg::SmallestKnotShift(flat.chain, points, this->GetSmallParameterVariation(),
                                                  NumericTraits<FloatType>::epsilon());
    if (shift == 0)
    {
      itkWarningMacro(<< "no parameter moves a sample, so the scales are 1");
    }
    scales.SetSize(this->GetNumberOfLocalParameters());
    scales.Fill(static_cast<FloatType>(shift > 0 ? shift : 1));
    this->RunOperation(
      [](const clreg::Execution & execution)
      {
        clreg::BackendReport report{ CLBackend::CPU,
                                     {},
                                     execution.backend == CLBackend::CPU ? "" : "scales are always found on the CPU" };
        clreg::LogOperation(execution.caller, report, "scales");
        return report;
      });
  }

  FloatType
  EstimateStepScale(const typename Superclass::ParametersType & step) override
  {
    std::string refusal = "the virtual domain is a set of points";
    if constexpr (TMetric::VirtualDimension <= 3)
    {
      const clreg::FlatTransform flat = FlattenOptimized();
      if (flat.refusal.empty() && this->m_VirtualDomainPointSet == nullptr &&
          this->m_Metric->SupportsArbitraryVirtualDomainSamples() &&
          step.size() == this->GetTransform()->GetNumberOfParameters())
      {
        const std::vector<double> values(step.begin(), step.end());
        double                    shift = 0;
        this->RunOperation(
          [&](const clreg::Execution & execution)
          {
            return clreg::LargestShift(execution, flat.chain, values, clreg::GridOf(*this->m_Metric->GetVirtualImage()),
                                       shift);
          });
        return static_cast<FloatType>(shift);
      }
      refusal = flat.refusal.empty() ? refusal : flat.refusal;
    }
    const FloatType scale = Superclass::EstimateStepScale(step);
    this->ReportStockFallback(refusal);
    return scale;
  }

protected:
  CLRegistrationParameterScalesFromPhysicalShift() = default;
  ~CLRegistrationParameterScalesFromPhysicalShift() override = default;

private:
  clreg::FlatTransform
  FlattenOptimized()
  {
    this->CheckAndSetInputs();
    if constexpr (TMetric::MovingDimension == TMetric::VirtualDimension && TMetric::VirtualDimension <= 3)
    {
      if (this->GetTransformForward())
      {
        const auto &         moving = *this->m_Metric->GetMovingTransform();
        clreg::FlatTransform flat = clreg::FlattenForOptimizer(moving);
        if (flat.refusal.empty() && clreg::KnotCountOf(flat.chain) == 0)
        {
          flat.refusal = "the transform is linear";
        }
        else if (flat.refusal.empty() &&
                 std::string(clreg::FirstOptimized(moving)->GetNameOfClass()).find("SmoothingOnUpdate") !=
                   std::string::npos)
        {
          flat.refusal = "the field smooths its updates";
        }
        return flat;
      }
    }
    return { {}, "the transform is not a moving one of 1 to 3 dimensions" };
  }
};
} // namespace itk

#endif
