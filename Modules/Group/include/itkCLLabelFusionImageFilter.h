// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLLabelFusionImageFilter_h
#define itkCLLabelFusionImageFilter_h

#include "clregSegment.h"
#include "itkCLGroupFilter.h"

namespace itk
{
/** \class CLLabelFusionImageFilter
 * \brief Labels its input by registering atlases to it, and fusing their labels by local similarity.
 *
 * Where no atlas reaches, the label is 0.
 *
 * \ingroup ImageSegmentation
 * \ingroup CLRegistration
 */
template <typename TImage, typename TLabelImage>
class ITK_TEMPLATE_EXPORT CLLabelFusionImageFilter : public CLGroupFilter<TImage, TLabelImage, TImage::ImageDimension>
{
public:
  itkCLClassMacro(CLLabelFusionImageFilter);
  using Superclass = ImageToImageFilter<TImage, TLabelImage>;

  /** The image may be any scalar itk::Image. Each of the two may lie on its own grid. */
  void
  AddAtlas(const ImageBase<TImage::ImageDimension> * image, const TLabelImage * labels)
  {
    const auto next = std::max<std::size_t>(this->GetNumberOfIndexedInputs(), 1);
    this->SetNthInput(next, const_cast<ImageBase<TImage::ImageDimension> *>(image));
    this->SetNthInput(next + 1, const_cast<TLabelImage *>(labels));
  }

  /** On by default. Off, each atlas has one vote. */
  itkSetMacro(WeighVotes, bool);
  itkGetConstMacro(WeighVotes, bool);
  itkBooleanMacro(WeighVotes);

  /** Of the registrations. */
  itkSetMacro(Quality, clreg::Quality);
  itkGetConstMacro(Quality, clreg::Quality);
  itkCLSetByNameMacro(Quality, clreg::Quality::Best);

  /** For each label but 0. */
  const std::map<double, std::size_t> &
  GetVoxelCounts() const
  {
    return m_VoxelCounts;
  }

protected:
  CLLabelFusionImageFilter() = default;
  ~CLLabelFusionImageFilter() override = default;

  void
  GenerateData() override
  {
    this->AllocateOutputs();
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const clreg::ImageGroup    atlases = this->GroupOfInputs("atlas", 1, 2);
        const clreg::SegmentReport report =
          clreg::SegmentByAtlases({ execution }, { clreg::ViewOf(*this->GetInput()), {}, "the image", {} }, atlases,
                                  this->GroupOfInputs("label map", 2, 2), { m_Quality, m_WeighVotes, this->Progress() },
                                  [this](double, double) { return clreg::ViewOf(*this->GetOutput()); });
        m_VoxelCounts = report.voxels;
        return this->Keep(atlases, report);
      });
  }

private:
  bool                          m_WeighVotes = true;
  clreg::Quality                m_Quality = clreg::Quality::Default;
  std::map<double, std::size_t> m_VoxelCounts;
};
} // namespace itk

#endif
