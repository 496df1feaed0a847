// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLRegistrationQualityFilter_h
#define itkCLRegistrationQualityFilter_h

#include "clregErrors.h"
#include "clregEvaluation.h"
#include "itkCLMask.h"
#include "itkCLTransformChain.h"
#include "itkCLWholeImageFilter.h"
#include "itkDataObjectDecorator.h"

namespace itk
{
/** \class CLRegistrationQualityFilter
 * \brief Judges a transform from any program: by landmarks, structures, its Jacobian, its reverse, and the images.
 *
 * The images are scalar, 2-D or 3-D, and may differ in pixel type and grid. The output is the moving image on the fixed
 * image's grid, by linear interpolation. Without a transform, the identity is judged.
 *
 * \ingroup RegistrationFilters
 * \ingroup CLRegistration
 */
template <typename TFixedImage, typename TMovingImage = TFixedImage>
class ITK_TEMPLATE_EXPORT CLRegistrationQualityFilter : public CLWholeImageFilter<TFixedImage, TMovingImage>
{
public:
  itkCLClassMacro(CLRegistrationQualityFilter);
  using Superclass = ImageToImageFilter<TFixedImage, TMovingImage>;

  static constexpr unsigned int ImageDimension = TFixedImage::ImageDimension;
  static_assert(clreg::IsSupportedImage<TFixedImage> && clreg::IsSupportedImage<TMovingImage> &&
                  ImageDimension == TMovingImage::ImageDimension,
                "Both images must be scalar, and both 2-D or both 3-D.");

  using FixedImageType = TFixedImage;
  using MovingImageType = TMovingImage;
  using LabelImageType = ImageBase<ImageDimension>;
  using PointType = Point<double, ImageDimension>;
  using TransformType = Transform<double, ImageDimension, ImageDimension>;

  itkSetInputMacro(FixedImage, FixedImageType);
  itkGetInputMacro(FixedImage, FixedImageType);
  itkSetInputMacro(MovingImage, MovingImageType);
  itkGetInputMacro(MovingImage, MovingImageType);

  /** From fixed to moving points. */
  itkSetGetDecoratedObjectInputMacro(Transform, TransformType);

  /** Optional: a registration the other way round, for the inverse consistency. */
  itkSetGetDecoratedObjectInputMacro(ReverseTransform, TransformType);

  /** Optional: label maps of any scalar type, on any grids. Labels other than 0 pair by their values. */
  itkSetInputMacro(FixedLabels, LabelImageType);
  itkGetInputMacro(FixedLabels, LabelImageType);
  itkSetInputMacro(MovingLabels, LabelImageType);
  itkGetInputMacro(MovingLabels, LabelImageType);

  /** Optional: corresponding landmarks. */
  void
  SetLandmarks(const std::vector<PointType> & fixed, const std::vector<PointType> & moving)
  {
    m_Landmarks = { fixed, moving };
    this->Modified();
  }

  const clreg::Evaluation &
  GetEvaluation() const
  {
    return m_Evaluation;
  }

  /** The evaluation's verdict for Python: "good", "doubtful" or "failed". */
  const char *
  GetVerdictName() const
  {
    return clreg::NameOf(GetEvaluation().report.verdict);
  }

protected:
  CLRegistrationQualityFilter()
  {
    this->SetPrimaryInputName("FixedImage");
    this->AddRequiredInputName("MovingImage", 1);
  }

  ~CLRegistrationQualityFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const clreg::EvaluationTask task{ { this->InputView(GetFixedImage()), {}, "the fixed image", {} },
                                          { this->InputView(GetMovingImage()), {}, "the moving image", {} },
                                          ImageDimension,
                                          ChainOf(GetTransformInput(), "the transform").value_or(clreg::Chain()),
                                          ChainOf(GetReverseTransformInput(), "the reverse transform"),
                                          PointsOf(m_Landmarks[0]),
                                          PointsOf(m_Landmarks[1]),
                                          StructuresOf(GetFixedLabels(), "the fixed labels"),
                                          StructuresOf(GetMovingLabels(), "the moving labels") };
        m_Evaluation = clreg::Evaluate(execution, task);
        clreg::Resample(execution, task.moving.image, task.transform, this->PrepareOutput(),
                        { clreg::Interpolation::Linear, true,
                          clreg::PixelValue::Nearest(m_Evaluation.report.outside, task.moving.image.type) });
        for (const std::string & warning : m_Evaluation.report.warnings)
        {
          itkWarningMacro(<< warning);
        }
        return m_Evaluation.report.backend;
      });
    return {};
  }

private:
  static std::optional<clreg::Chain>
  ChainOf(const DataObjectDecorator<TransformType> * input, const std::string & name)
  {
    if (input == nullptr || input->Get() == nullptr)
    {
      return {};
    }
    const clreg::FlatTransform flat = clreg::Flatten(*input->Get());
    return flat.refusal.empty() ? flat.chain : throw clreg::InputError(name + " cannot be used: " + flat.refusal);
  }

  static std::vector<clreg::Vector>
  PointsOf(const std::vector<PointType> & points)
  {
    std::vector<clreg::Vector> vectors(points.size());
    std::transform(points.begin(), points.end(), vectors.begin(), clreg::VectorOf<PointType>);
    return vectors;
  }

  static clreg::Structures
  StructuresOf(const LabelImageType * labels, const std::string & name)
  {
    const auto view = clreg::ViewOfAnyScalar(labels);
    return view                ? clreg::StructuresOf(*view, name)
           : labels == nullptr ? clreg::Structures()
                               : throw clreg::InputError(name + " must be an itk::Image of scalars");
  }

  std::array<std::vector<PointType>, 2> m_Landmarks;
  clreg::Evaluation                     m_Evaluation;
};
} // namespace itk

#endif
