// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLImageRegistrationFilter_h
#define itkCLImageRegistrationFilter_h

#include "clregErrors.h"
#include "clregRegistration.h"
#include "itkCLMask.h"
#include "itkCLTransformChain.h"
#include "itkCLWholeImageFilter.h"
#include "itkDataObjectDecorator.h"

namespace itk
{
using CLTransformKind = clreg::TransformKind;
using CLMetric = clreg::Metric;
using CLPlan = clreg::Plan;
using CLQuality = clreg::Quality;
using CLInterpolation = clreg::Interpolation;

/** \class CLImageRegistrationFilter
 * \brief Registers a moving image to a fixed one: rigid, then affine, then a chain of B-splines that cannot fold.
 *
 * The images are scalar, 2-D or 3-D, and may differ in pixel type and grid. The output is the moving image on the fixed
 * image's grid, rounded if it holds integers. Voxels that are NaN or infinite are left out of the fit.
 *
 * It invokes ProgressEvent and IterationEvent, and AbortGenerateDataOn() stops it. Observing IterationEvent makes the
 * host wait for the device at each iteration, which is slower but gives the same result.
 *
 * \ingroup RegistrationFilters
 * \ingroup CLRegistration
 */
template <typename TFixedImage, typename TMovingImage = TFixedImage>
class ITK_TEMPLATE_EXPORT CLImageRegistrationFilter : public CLWholeImageFilter<TFixedImage, TMovingImage>
{
public:
  itkCLClassMacro(CLImageRegistrationFilter);
  using Superclass = ImageToImageFilter<TFixedImage, TMovingImage>;

  static constexpr unsigned int ImageDimension = TFixedImage::ImageDimension;
  static_assert(clreg::IsSupportedImage<TFixedImage> && clreg::IsSupportedImage<TMovingImage> &&
                  ImageDimension == TMovingImage::ImageDimension,
                "Both images must be scalar, and both 2-D or both 3-D.");

  using FixedImageType = TFixedImage;
  using MovingImageType = TMovingImage;
  using MaskType = ImageBase<ImageDimension>;
  using PointType = Point<double, ImageDimension>;
  using InitialTransformType = Transform<double, ImageDimension, ImageDimension>;
  using TransformType = CompositeTransform<double, ImageDimension>;
  using TransformOutputType = DataObjectDecorator<InitialTransformType>;

  itkSetInputMacro(FixedImage, FixedImageType);
  itkGetInputMacro(FixedImage, FixedImageType);
  itkSetInputMacro(MovingImage, MovingImageType);
  itkGetInputMacro(MovingImage, MovingImageType);

  /** In place of SetMovingImage(). SetDeviceInput() does the same for the fixed image. */
  void
  SetMovingDeviceInput(const CLDeviceImage<MovingImageType> * image)
  {
    this->ConnectDeviceInput("MovingImage", image);
  }

  /** Optional. Any scalar itk::Image on any grid; its voxels other than 0 count, by physical position. */
  itkSetInputMacro(FixedMask, MaskType);
  itkGetInputMacro(FixedMask, MaskType);
  itkSetInputMacro(MovingMask, MaskType);
  itkGetInputMacro(MovingMask, MaskType);

  /** Optional, from fixed to moving points. It replaces the choice among starts, and a copy is part of the result. */
  itkSetGetDecoratedObjectInputMacro(InitialTransform, InitialTransformType);

  /** One more pair, in the same two spaces: scalar images of any type, on any grids. For colours, add each channel. */
  void
  AddChannel(const MaskType * fixed, const MaskType * moving, double weight = 1, CLMetric metric = CLMetric::Auto)
  {
    const std::string number = std::to_string(m_Channels.size());
    this->ProcessObject::SetInput("FixedChannel" + number, const_cast<MaskType *>(fixed));
    this->ProcessObject::SetInput("MovingChannel" + number, const_cast<MaskType *>(moving));
    m_Channels.emplace_back(weight, metric);
    this->Modified();
  }

  /** Corresponding landmarks, which give the start and are fitted. */
  void
  SetGuidePoints(const std::vector<PointType> & fixed, const std::vector<PointType> & moving)
  {
    m_GuidePoints = { fixed, moving };
    this->Modified();
  }

  /** Likewise label maps, of any scalar type and on any grids. */
  itkSetInputMacro(FixedGuideLabels, MaskType);
  itkGetInputMacro(FixedGuideLabels, MaskType);
  itkSetInputMacro(MovingGuideLabels, MaskType);
  itkGetInputMacro(MovingGuideLabels, MaskType);

  /** Optional. Each of its labels is a region of the fixed image that stays rigid. */
  itkSetInputMacro(RigidMask, MaskType);
  itkGetInputMacro(RigidMask, MaskType);

  /** The only voxel axis of the fixed image to deform along, after a rigid stage. The default, -1, allows all. */
  itkSetMacro(Axis, int);
  itkGetConstMacro(Axis, int);

  /** BSpline by default, which includes the linear stages. */
  itkSetMacro(TransformKind, CLTransformKind);
  itkGetConstMacro(TransformKind, CLTransformKind);
  itkCLSetByNameMacro(TransformKind, clreg::TransformKind::Similarity);

  /** Auto by default, which picks the deformable stage's metric from how the aligned intensities relate. */
  itkSetMacro(Metric, CLMetric);
  itkGetConstMacro(Metric, CLMetric);
  itkCLSetByNameMacro(Metric, clreg::Metric::SelfSimilarity);

  itkSetMacro(Quality, CLQuality);
  itkGetConstMacro(Quality, CLQuality);
  itkCLSetByNameMacro(Quality, clreg::Quality::Best);

  /** A factor on the deformation's penalty, 1 by default. */
  itkSetMacro(Smoothness, double);
  itkGetConstMacro(Smoothness, double);

  /** Of the finest control points, in physical units. The default, 0, derives it from the fixed image's spacing. */
  itkSetMacro(GridSpacing, double);
  itkGetConstMacro(GridSpacing, double);

  /** Runs these stages in place of TransformKind's. The settings above fill in only what the plan leaves out, and
   * GetReport().plan leaves out nothing. */
  void
  SetPlan(const CLPlan & plan)
  {
    m_Plan = plan;
    this->Modified();
  }

  const CLPlan &
  GetPlan() const
  {
    return m_Plan;
  }

  /** Of the output. Linear by default. */
  itkSetMacro(Interpolation, CLInterpolation);
  itkGetConstMacro(Interpolation, CLInterpolation);
  itkCLSetByNameMacro(Interpolation, clreg::Interpolation::Label);

  /** What the output has beyond the moving image. Unless set, that image's background: air for CT. */
  void
  SetDefaultPixelValue(double value)
  {
    this->Change(m_DefaultPixelValue, value);
  }

  /** From fixed to moving points, made of stock classes. Each update refills the same object. */
  TransformType *
  GetTransform() const
  {
    return m_Transform;
  }

  /** The transform as a pipeline object, for a resampler's SetTransformInput(). */
  const TransformOutputType *
  GetTransformOutput() const
  {
    return static_cast<const TransformOutputType *>(this->ProcessObject::GetOutput(1));
  }

  /** Similarity before and after, the start that won, each stage's time, and any signs of failure. */
  const clreg::RegistrationReport &
  GetReport() const
  {
    return m_Report;
  }

  /** For observers of IterationEvent. */
  const clreg::IterationReport &
  GetCurrentIteration() const
  {
    return m_Iteration;
  }

  /** The report's verdict for Python: "good", "doubtful" or "failed". */
  const char *
  GetVerdictName() const
  {
    return clreg::NameOf(GetReport().verdict);
  }

protected:
  CLImageRegistrationFilter()
  {
    this->SetPrimaryInputName("FixedImage");
    this->AddRequiredInputName("MovingImage", 1);
    this->SetNthOutput(1, Self::MakeOutput(1));
  }

  ~CLImageRegistrationFilter() override = default;

  using CLImageFilter<Superclass>::MakeOutput;

  DataObject::Pointer
  MakeOutput(ProcessObject::DataObjectPointerArraySizeType index) override
  {
    if (index == 0)
    {
      return Superclass::MakeOutput(index);
    }
    const auto output = TransformOutputType::New();
    output->Set(m_Transform);
    return output.GetPointer();
  }

  // A resampler downstream would crop its input by a linear transform that is not fitted yet, so until the fit it sees
  // a B-spline that moves nothing.
  void
  GenerateOutputInformation() override
  {
    CLImageFilter<Superclass>::GenerateOutputInformation();
    if (GetTransformOutput()->GetUpdateMTime() >= GetTransformOutput()->GetPipelineMTime())
    {
      return; // ITK may ask again without a new fit to follow.
    }
    static constexpr std::array<double, 3 * 4 * 4 * 4> zeros{};
    const clreg::Spline still{ {}, { 4, 4, ImageDimension == 3 ? 4 : 1 }, { std::shared_ptr<void>(), zeros.data() } };
    const auto          placeholder = TransformType::New();
    clreg::AssignChain({ still }, *placeholder, 1);
    PublishTransform(placeholder);
  }

  std::string
  TryToGenerateData() override
  {
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const clreg::RegistrationImage  fixed{ this->InputView(GetFixedImage()), clreg::ViewOfMask(GetFixedMask()),
                                              "the fixed image", "the fixed mask" };
        const clreg::RegistrationImage  moving{ this->InputView(GetMovingImage()), clreg::ViewOfMask(GetMovingMask()),
                                               "the moving image", "the moving mask" };
        const clreg::RegistrationResult result =
          clreg::Register(execution, fixed, moving, Settings(), this->PrepareOutput());
        clreg::AssignChain(result.transform, *m_Transform, execution.threads);
        PublishTransform(m_Transform);
        m_Report = result.report;
        for (const std::string & warning : m_Report.warnings)
        {
          itkWarningMacro(<< warning);
        }
        return m_Report.backend;
      });
    return {};
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CLWholeImageFilter<TFixedImage, TMovingImage>::PrintSelf(os, indent);
    os << indent << "TransformKind: " << m_TransformKind << '\n';
    os << indent << "Metric: " << m_Metric << '\n';
    os << indent << "Quality: " << m_Quality << '\n';
    os << indent << "Smoothness: " << m_Smoothness << '\n';
    os << indent << "GridSpacing: " << m_GridSpacing << '\n';
    os << indent << "Interpolation: " << m_Interpolation << '\n';
  }

private:
  void
  PublishTransform(const TransformType * transform)
  {
    static_cast<TransformOutputType *>(this->ProcessObject::GetOutput(1))->Set(transform);
  }

  clreg::Guidance
  Guidance() const
  {
    const auto named = [this](const std::string & input,
                              const std::string & name) -> std::optional<clreg::RegistrationImage>
    {
      const auto * image = static_cast<const MaskType *>(this->ProcessObject::GetInput(input));
      const auto   view = clreg::ViewOfAnyScalar(image);
      if (image != nullptr && !view)
      {
        throw clreg::InputError(name + " must be an itk::Image of scalars");
      }
      return view ? std::optional(clreg::RegistrationImage{ *view, {}, name, {} }) : std::nullopt;
    };
    clreg::Guidance guidance;
    for (const auto & [weight, metric] : m_Channels)
    {
      const std::size_t n = guidance.channels.size();
      const std::string name = " image of channel " + std::to_string(n + 1);
      const auto        fixed = named("FixedChannel" + std::to_string(n), "the fixed" + name);
      const auto        moving = named("MovingChannel" + std::to_string(n), "the moving" + name);
      guidance.channels.push_back(fixed && moving ? clreg::Channel{ *fixed, *moving, weight, metric }
                                                  : throw clreg::InputError("an" + name + " is null"));
    }
    for (const int side : { 0, 1 })
    {
      std::transform(m_GuidePoints[side].begin(), m_GuidePoints[side].end(),
                     std::back_inserter(side == 0 ? guidance.fixedPoints : guidance.movingPoints),
                     clreg::VectorOf<PointType>);
    }
    const auto labels = [&](const std::string & input, const std::string & name)
    {
      const auto map = named(input, name);
      return map ? std::optional(clreg::StructuresOf(map->image, name)) : std::nullopt;
    };
    guidance.fixedLabels = labels("FixedGuideLabels", "the fixed guiding labels");
    guidance.movingLabels = labels("MovingGuideLabels", "the moving guiding labels");
    guidance.rigidMask = named("RigidMask", "the rigid mask");
    guidance.axis = m_Axis != -1 ? std::optional(m_Axis) : std::nullopt;
    return guidance;
  }

  clreg::RegistrationSettings
  Settings()
  {
    clreg::RegistrationSettings settings;
    settings.dimension = ImageDimension;
    settings.transform = m_TransformKind;
    settings.plan = m_Plan;
    settings.guidance = Guidance();
    settings.metric = m_Metric;
    settings.quality = m_Quality;
    settings.smoothness = m_Smoothness;
    settings.gridSpacing = m_GridSpacing != 0 ? std::optional(m_GridSpacing) : std::nullopt;
    settings.interpolation = m_Interpolation;
    settings.outside = m_DefaultPixelValue;
    if (this->GetInitialTransformInput() != nullptr && this->GetInitialTransform() != nullptr)
    {
      const clreg::FlatTransform flat = clreg::Flatten(*this->GetInitialTransform());
      if (!flat.refusal.empty())
      {
        itkExceptionMacro(<< "the initial transform cannot be used: " << flat.refusal);
      }
      settings.initial = flat.chain;
    }
    settings.onProgress = [this](double share)
    {
      this->UpdateProgress(static_cast<float>(share));
      this->StopIfAborted();
    };
    if (this->HasObserver(IterationEvent()))
    {
      settings.onIteration = [this](const clreg::IterationReport & iteration)
      {
        m_Iteration = iteration;
        this->InvokeEvent(IterationEvent());
        this->StopIfAborted();
      };
    }
    return settings;
  }

  CLTransformKind                          m_TransformKind = CLTransformKind::BSpline;
  CLMetric                                 m_Metric = CLMetric::Auto;
  CLQuality                                m_Quality = CLQuality::Default;
  double                                   m_Smoothness = 1;
  double                                   m_GridSpacing = 0;
  CLPlan                                   m_Plan;
  std::vector<std::pair<double, CLMetric>> m_Channels;
  std::array<std::vector<PointType>, 2>    m_GuidePoints;
  int                                      m_Axis = -1;
  CLInterpolation                          m_Interpolation = CLInterpolation::Linear;
  std::optional<double>                    m_DefaultPixelValue;
  typename TransformType::Pointer          m_Transform = TransformType::New();
  clreg::RegistrationReport                m_Report;
  clreg::IterationReport                   m_Iteration;
};
} // namespace itk

#endif
