// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMultiResolutionPyramidImageFilter_h
#define itkCLMultiResolutionPyramidImageFilter_h

#include "clregGaussians.h"
#include "itkCLGaussianTaps.h"
#include "itkCLImageFilter.h"
#include "itkMultiResolutionPyramidImageFilter.h"

namespace itk
{
/** \class CLMultiResolutionPyramidImageFilter
 * \brief MultiResolutionPyramidImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar images of 1 to 3 dimensions, unless UseShrinkImageFilterOn(). The input is uploaded once for all
 * levels, and GetDeviceOutput() takes a level. As in the superclass, every level is computed whole.
 *
 * \ingroup PyramidImageFilter
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CLMultiResolutionPyramidImageFilter
  : public CLImageFilter<MultiResolutionPyramidImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLMultiResolutionPyramidImageFilter);
  using Superclass = MultiResolutionPyramidImageFilter<TInputImage, TOutputImage>;

  void
  SetNumberOfLevels(unsigned int levels) override
  {
    this->RemoveDeviceOutputsFrom(std::max(levels, 1U));
    Superclass::SetNumberOfLevels(levels);
  }

  void
  GenerateOutputRequestedRegion(DataObject * /*output*/) override
  {
    this->RequestWholeOutputs();
  }

  void
  GenerateInputRequestedRegion() override
  {
    this->ProcessObject::GenerateInputRequestedRegion(); // NOLINT(bugprone-parent-virtual-call)
  }

protected:
  CLMultiResolutionPyramidImageFilter() = default;
  ~CLMultiResolutionPyramidImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage> && clreg::HasScalarPixels<TInputImage>)
    {
      const clreg::ImageView input = this->InputView(this->GetInput());
      std::string            refusal = this->GetUseShrinkImageFilter()
                                         ? "UseShrinkImageFilter is on"
                                         : clreg::RefusalOfImages(input, *this->GetOutput(), clreg::MostFilteredVoxels);
      if (refusal.empty())
      {
        this->RunOperation([&](const clreg::Execution & execution)
                           { return clreg::BuildPyramid(execution, input, PrepareLevels()); });
      }
      return refusal;
    }
    else
    {
      return "the images are not scalar, with the same 1 to 3 dimensions";
    }
  }

private:
  std::vector<clreg::PyramidLevel>
  PrepareLevels()
  {
    constexpr unsigned int           stockKernelWidth = 32;
    std::vector<clreg::PyramidLevel> levels(this->GetNumberOfLevels());
    for (unsigned int level = 0; level < levels.size(); ++level)
    {
      levels[level].output = this->PrepareOutput(level);
      for (unsigned int axis = 0; axis < TInputImage::ImageDimension; ++axis)
      {
        const double sigma = 0.5 * this->GetSchedule()[level][axis];
        levels[level].taps[axis] = clreg::StockGaussianTaps(sigma * sigma, this->GetMaximumError(), stockKernelWidth);
      }
    }
    return levels;
  }
};
} // namespace itk

#endif
