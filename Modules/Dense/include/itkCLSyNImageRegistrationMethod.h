// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLSyNImageRegistrationMethod_h
#define itkCLSyNImageRegistrationMethod_h

#include "itkCLFields.h"
#include "itkCLGaussianTaps.h"
#include "itkCLSyNMetrics.h"
#include "itkSyNImageRegistrationMethod.h"
#include "itkWindowConvergenceMonitoringFunction.h"

namespace itk
{
/** \class CLSyNImageRegistrationMethod
 * \brief SyNImageRegistrationMethod on a GPU, or on vectorised CPU code.
 *
 * A whole level stays on the backend, in floats. It handles float and double images of 2 or 3 dimensions; neighbourhood
 * correlation, Mattes and mean squares, stock or drop-in, alone or weighted, at every voxel; image masks; and the
 * initial transforms that CLResampleImageFilter does. Any other level goes to the stock class.
 *
 * The metric objects say what to compute, but are not evaluated. During a level, the half-way transforms are brought up
 * to date when they are asked for, and changes to them are not read.
 *
 * \ingroup RegistrationFilters
 * \ingroup CLRegistration
 */
template <typename TFixedImage,
          typename TMovingImage,
          typename TOutputTransform = DisplacementFieldTransform<double, TFixedImage::ImageDimension>,
          typename TVirtualImage = TFixedImage,
          typename TPointSet = PointSet<unsigned int, TFixedImage::ImageDimension>>
class ITK_TEMPLATE_EXPORT CLSyNImageRegistrationMethod
  : public CLBackendSelector<
      SyNImageRegistrationMethod<TFixedImage, TMovingImage, TOutputTransform, TVirtualImage, TPointSet>>
{
public:
  itkCLClassMacro(CLSyNImageRegistrationMethod);
  using Superclass = SyNImageRegistrationMethod<TFixedImage, TMovingImage, TOutputTransform, TVirtualImage, TPointSet>;

  TOutputTransform *
  GetModifiableFixedToMiddleTransform() override
  {
    return HalfWay(0);
  }

  TOutputTransform *
  GetModifiableMovingToMiddleTransform() override
  {
    return HalfWay(1);
  }

  const TOutputTransform *
  GetFixedToMiddleTransform() const override
  {
    return HalfWay(0);
  }

  const TOutputTransform *
  GetMovingToMiddleTransform() const override
  {
    return HalfWay(1);
  }

#ifndef ITK_FUTURE_LEGACY_REMOVE
  TOutputTransform *
  GetFixedToMiddleTransform() override
  {
    return HalfWay(0);
  }

  TOutputTransform *
  GetMovingToMiddleTransform() override
  {
    return HalfWay(1);
  }
#endif

protected:
  CLSyNImageRegistrationMethod() = default;
  ~CLSyNImageRegistrationMethod() override = default;

  void
  StartOptimization() override
  {
    if (this->m_NumberOfIterationsPerLevel[this->m_CurrentLevel] == 0 || this->m_IsConverged)
    {
      Superclass::StartOptimization();
      return;
    }
    std::string refusal = "the images are not scalar floats or doubles, in 2-D or 3-D";
    if constexpr (clreg::IsSupportedImage<TFixedImage> && clreg::HasRealPixels<TFixedImage>)
    {
      clreg::SyNSetup setup;
      refusal = Describe(setup);
      if (refusal.empty())
      {
        RunLevel(setup);
        return;
      }
    }
    Superclass::StartOptimization();
    this->ReportStockFallback(refusal);
  }

private:
  using Field = typename Superclass::DisplacementFieldType;
  using Real = typename Superclass::RealType;
  using ImageMetric = typename Superclass::ImageMetricType;
  using MultiMetric = typename Superclass::MultiMetricType;

  static constexpr unsigned int Dimension = TFixedImage::ImageDimension;

  TOutputTransform *
  HalfWay(int side) const
  {
    TOutputTransform * transform = side == 0 ? this->m_FixedToMiddleTransform : this->m_MovingToMiddleTransform;
    if (const clreg::SyNProgress * progress = std::exchange(m_Unread.at(side), nullptr))
    {
      ReadFields(*progress, side, *transform);
    }
    return transform;
  }

  static typename Field::Pointer
  NewFieldLike(const Field & other, bool isZero = false)
  {
    auto field = Field::New();
    field->CopyInformation(&other);
    field->SetRegions(other.GetLargestPossibleRegion());
    field->Allocate(isZero);
    return field;
  }

  static void
  ReadFields([[maybe_unused]] const clreg::SyNProgress & progress,
             [[maybe_unused]] int                        side,
             [[maybe_unused]] TOutputTransform &         transform)
  {
    if constexpr (Dimension <= 3)
    {
      const auto toMiddle = NewFieldLike(*transform.GetDisplacementField());
      const auto fromMiddle = NewFieldLike(*toMiddle);
      progress.readFields(side, { clreg::ViewOf(*toMiddle), clreg::ViewOf(*fromMiddle) });
      transform.SetDisplacementField(toMiddle);
      transform.SetInverseDisplacementField(fromMiddle);
    }
  }

  std::string
  Describe(clreg::SyNSetup & setup)
  {
    if (!this->GetDownsampleImagesForMetricDerivatives())
    {
      return "DownsampleImagesForMetricDerivatives is off";
    }
    const auto domain = this->GetCurrentLevelVirtualDomainImage();
    if (domain == nullptr)
    {
      return "there is no virtual domain";
    }
    setup.dimension = Dimension;
    setup.firstIndex = clreg::FirstIndexOf(*domain);
    setup.iterations = this->m_NumberOfIterationsPerLevel[this->m_CurrentLevel];
    std::string refusal = DescribeChannels(setup);
    refusal = refusal.empty() ? DescribeSide(0, this->GetFixedInitialTransform(), *domain, setup) : refusal;
    return refusal.empty() ? DescribeSide(1, this->m_CompositeTransform, *domain, setup) : refusal;
  }

  std::string
  DescribeSide(int                                           side,
               const Transform<Real, Dimension, Dimension> * initial,
               const ImageBase<Dimension> &                  domain,
               clreg::SyNSetup &                             setup) const
  {
    const TOutputTransform & halfWay = *HalfWay(side);
    const Field *            toMiddle = halfWay.GetDisplacementField();
    const Field *            fromMiddle = halfWay.GetInverseDisplacementField();
    if (toMiddle == nullptr || fromMiddle == nullptr || !clreg::FillsGrid(*toMiddle, domain) ||
        !clreg::FillsGrid(*fromMiddle, domain))
    {
      return "a half-way field is not on the level's grid";
    }
    setup.fields.at(side) = { clreg::ViewOf(*toMiddle), clreg::ViewOf(*fromMiddle) };
    const clreg::FlatTransform flat = initial != nullptr ? clreg::Flatten(*initial) : clreg::FlatTransform();
    setup.initial.at(side) = flat.chain;
    const std::string refusal = flat.refusal.empty() ? clreg::Flatten(halfWay).refusal : flat.refusal;
    return refusal.empty() ? clreg::RefusalOfField(*toMiddle) : refusal;
  }

  std::string
  DescribeChannels(clreg::SyNSetup & setup) const
  {
    auto * multi = dynamic_cast<MultiMetric *>(this->m_Metric.GetPointer());
    setup.channels.resize(this->m_NumberOfMetrics);
    if (multi != nullptr)
    {
      const auto weights = multi->GetMetricWeights();
      setup.leastNorm = NumericTraits<Real>::epsilon();
      if (typeid(*multi) != typeid(MultiMetric) ||
          (!weights.empty() && (weights.size() != setup.channels.size() || weights.sum() <= setup.leastNorm)))
      {
        return "the multi-metric is not the stock one, or its weights do not fit";
      }
      for (unsigned int n = 0; n < weights.size(); ++n)
      {
        setup.channels[n].weight = weights[n];
      }
    }
    for (std::size_t n = 0; n < setup.channels.size(); ++n)
    {
      const auto * metric = multi != nullptr
                              ? dynamic_cast<const ImageMetric *>(multi->GetMetricQueue()[n].GetPointer())
                              : dynamic_cast<const ImageMetric *>(this->m_Metric.GetPointer());
      if (metric == nullptr)
      {
        return "a metric is not between images";
      }
      clreg::SyNChannel &  channel = setup.channels[n];
      const TFixedImage &  fixed = *this->m_FixedSmoothImages[n];
      const TMovingImage & moving = *this->m_MovingSmoothImages[n];
      channel.images = { clreg::ViewOf(fixed), clreg::ViewOf(moving) };
      for (const std::string & refusal :
           { clreg::DescribeOnGrid(*metric, channel.metric),
             clreg::RefusalOfImages(channel.images[0], fixed, clreg::MostFilteredVoxels),
             clreg::RefusalOfImages(channel.images[1], moving, clreg::MostFilteredVoxels),
             clreg::DescribeMaskImage(this->m_FixedImageMasks[n].GetPointer(), channel.masks[0]),
             clreg::DescribeMaskImage(this->m_MovingImageMasks[n].GetPointer(), channel.masks[1]) })
      {
        if (!refusal.empty())
        {
          return refusal;
        }
      }
    }
    return {};
  }

  // The stock class fades a variance under a half out, by blending with the unsmoothed field.
  static clreg::SyNSmoothing
  SmoothingOf(double variance, const clreg::Index & size)
  {
    clreg::SyNSmoothing smoothing{ {}, variance < 0.5 ? 1 - 2 * variance : 1 };
    for (unsigned int axis = 0; axis < Dimension && variance > 0; ++axis)
    {
      smoothing.taps[axis] = clreg::StockGaussianTaps(variance, 0.001, static_cast<unsigned int>(size[axis]));
    }
    return smoothing;
  }

  // Read afresh for each iteration, since an observer may change any of it.
  clreg::SyNStep
  NextStep(const clreg::Index & size) const
  {
    clreg::SyNStep step{ this->m_LearningRate,
                         { 1, 1, 1 },
                         SmoothingOf(this->GetGaussianSmoothingVarianceForTheUpdateField(), size),
                         SmoothingOf(this->GetGaussianSmoothingVarianceForTheTotalField(), size),
                         this->m_AverageMidPointGradients };
    if (!this->m_OptimizerWeightsAreIdentity && this->m_OptimizerWeights.Size() == Dimension)
    {
      std::copy_n(this->m_OptimizerWeights.begin(), Dimension, step.axisWeights.begin());
    }
    return step;
  }

  // As the stock class leaves them, which is how ANTs' observer tells that this is SyN.
  void
  GiveMetricAnIdentityField()
  {
    const auto zeros = NewFieldLike(*HalfWay(0)->GetDisplacementField(), true);
    const auto identity = Superclass::DisplacementFieldTransformType::New();
    identity->SetDisplacementField(zeros);
    identity->SetInverseDisplacementField(zeros);
    const auto give = [&](auto * metric)
    {
      metric->SetFixedTransform(identity);
      metric->SetMovingTransform(identity);
    };
    auto * multi = dynamic_cast<MultiMetric *>(this->m_Metric.GetPointer());
    multi != nullptr ? give(multi) : give(static_cast<ImageMetric *>(this->m_Metric.GetPointer()));
  }

  void
  RunLevel(const clreg::SyNSetup & setup)
  {
    // The setup reads these, whatever takes their place.
    const std::array<typename Field::ConstPointer, 4> kept{ HalfWay(0)->GetDisplacementField(),
                                                            HalfWay(0)->GetInverseDisplacementField(),
                                                            HalfWay(1)->GetDisplacementField(),
                                                            HalfWay(1)->GetInverseDisplacementField() };
    GiveMetricAnIdentityField();
    const auto convergence = Function::WindowConvergenceMonitoringFunction<Real>::New();
    convergence->SetWindowSize(this->m_ConvergenceWindowSize);
    const auto next = [&](const clreg::SyNProgress & progress) -> std::optional<clreg::SyNStep>
    {
      // No pointer to the progress may outlive it, whatever is thrown.
      const std::shared_ptr<void> forget(nullptr, [this](void *) { m_Unread = {}; });
      m_Unread = { &progress, &progress };
      if (progress.iterations > this->m_CurrentIteration)
      {
        if (!progress.value)
        {
          itkWarningMacro(<< "no voxel lies inside both masks");
        }
        this->m_CurrentIteration = progress.iterations;
        this->m_CurrentMetricValue = static_cast<Real>(progress.value.value_or(NumericTraits<Real>::max()));
        convergence->AddEnergyValue(this->m_CurrentMetricValue);
        this->m_CurrentConvergenceValue = convergence->GetConvergenceValue();
        this->m_IsConverged = this->m_CurrentConvergenceValue < this->m_ConvergenceThreshold;
        this->InvokeEvent(IterationEvent());
      }
      if (progress.iterations < this->m_NumberOfIterationsPerLevel[this->m_CurrentLevel] && !this->m_IsConverged)
      {
        return NextStep(setup.fields[0].toMiddle.region.size);
      }
      HalfWay(0);
      HalfWay(1);
      return {};
    };
    this->RunOperation([&](const clreg::Execution & execution) { return clreg::RunSyN(execution, setup, next); });
    ++this->m_CurrentIteration; // The stock class counts the one that it does not run.
  }

  mutable std::array<const clreg::SyNProgress *, 2> m_Unread{}; // Where a side's transform is behind the backend.
};
} // namespace itk

#endif
