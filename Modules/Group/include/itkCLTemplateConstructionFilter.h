// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLTemplateConstructionFilter_h
#define itkCLTemplateConstructionFilter_h

#include "clregTemplate.h"
#include "itkCLGroupFilter.h"

namespace itk
{
/** \class CLTemplateConstructionFilter
 * \brief Builds the mean shape and appearance of two or more scalar images, whatever their order.
 *
 * The output's grid is a result of the fit, so asking for its information updates the inputs and does the work.
 *
 * \ingroup RegistrationFilters
 * \ingroup CLRegistration
 */
template <typename TImage>
class ITK_TEMPLATE_EXPORT CLTemplateConstructionFilter
  : public CLGroupFilter<TImage, Image<float, TImage::ImageDimension>, TImage::ImageDimension>
{
public:
  itkCLClassMacro(CLTemplateConstructionFilter);
  using Superclass = ImageToImageFilter<TImage, Image<float, TImage::ImageDimension>>;

  void
  AddImage(const TImage * image)
  {
    this->SetInput(this->GetInput() == nullptr ? 0 : this->GetNumberOfIndexedInputs(), image);
  }

  /** BSpline by default, or Affine. */
  itkSetMacro(TransformKind, clreg::TransformKind);
  itkGetConstMacro(TransformKind, clreg::TransformKind);
  itkCLSetByNameMacro(TransformKind, clreg::TransformKind::Similarity);

  /** Of registering and averaging; 4 by default, of which the first is affine. */
  itkSetMacro(NumberOfRounds, int);
  itkGetConstMacro(NumberOfRounds, int);

protected:
  CLTemplateConstructionFilter() = default;
  ~CLTemplateConstructionFilter() override = default;

  void
  GenerateOutputInformation() override
  {
    for (const DataObject::Pointer & input : this->GetIndexedInputs())
    {
      if (input != nullptr)
      {
        input->SetRequestedRegionToLargestPossibleRegion();
        input->Update();
      }
    }
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const clreg::ImageGroup images = this->GroupOfInputs("image", 0, 1);
        return this->Keep(images,
                          clreg::BuildTemplate({ execution }, images,
                                               { m_TransformKind, m_NumberOfRounds, this->Progress() }, m_State = {}));
      });
    Size<TImage::ImageDimension> size{};
    std::copy_n(m_State.image.region.size.begin(), TImage::ImageDimension, size.begin());
    this->GetOutput()->SetLargestPossibleRegion(size);
    clreg::PlaceOnGrid<TImage::ImageDimension>(*this->GetOutput(), m_State.image.indexToWorld);
  }

  void
  GenerateData() override
  {
    this->AllocateOutputs();
    std::copy(m_State.image.pixels.begin(), m_State.image.pixels.end(), this->GetOutput()->GetBufferPointer());
  }

private:
  clreg::TransformKind m_TransformKind = clreg::TransformKind::BSpline;
  int                  m_NumberOfRounds = clreg::TemplateSettings().rounds;
  clreg::TemplateState m_State;
};
} // namespace itk

#endif
