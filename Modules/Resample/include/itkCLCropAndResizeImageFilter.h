// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLCropAndResizeImageFilter_h
#define itkCLCropAndResizeImageFilter_h

#include "clregCrop.h"
#include "itkCLWholeImageFilter.h"

namespace itk
{
using CLSampling = clreg::Sampling;
using CLInterpolation = clreg::Interpolation;

/** \class CLCropAndResizeImageFilter
 * \brief Resizes many boxes of a batch of images to one size, in one launch.
 *
 * SetInput(i, image) gives image i, and GetOutput(n) is box n's crop, which keeps its place in physical space. The
 * images may differ in size and grid. The output has float components, as many as the input.
 *
 * \ingroup GeometricTransform
 * \ingroup CLRegistration
 */
template <typename TInputImage,
          typename TOutputImage = std::conditional_t<clreg::HasScalarPixels<TInputImage>,
                                                     Image<float, TInputImage::ImageDimension>,
                                                     VectorImage<float, TInputImage::ImageDimension>>>
class ITK_TEMPLATE_EXPORT CLCropAndResizeImageFilter : public CLWholeImageFilter<TInputImage, TOutputImage>
{
public:
  static_assert(clreg::ArePlainImages<TInputImage, TOutputImage> &&
                std::is_same_v<clreg::ComponentTypeOf<TOutputImage>, float>);

  itkCLClassMacro(CLCropAndResizeImageFilter);
  using Superclass = CLWholeImageFilter<TInputImage, TOutputImage>;
  using SizeType = typename TOutputImage::SizeType;

  static constexpr unsigned int ImageDimension = TInputImage::ImageDimension;

  /** Fractions along each axis: 0 is the first pixel's centre and 1 the last one's. */
  using CornerType = std::array<double, ImageDimension>;

  using Superclass::SetDeviceInput;

  void
  SetDeviceInput(unsigned int index, const CLDeviceImage<TInputImage> * image)
  {
    this->SetNumberOfIndexedInputs(std::max<std::size_t>(index + 1, this->GetNumberOfIndexedInputs()));
    this->ConnectDeviceInput(this->MakeNameFromInputIndex(index), image);
  }

  /** Returns the box's number. Corners are braced lists, or arrays of any kind. Reversed ones flip the crop. */
  template <typename TCorner = CornerType>
  unsigned int
  AddBox(unsigned int image, const TCorner & firstCorner, const TCorner & secondCorner)
  {
    const auto       number = static_cast<unsigned int>(m_Boxes.size());
    clreg::CropBox & box = m_Boxes.emplace_back(clreg::CropBox{ image });
    for (unsigned int axis = 0; axis < ImageDimension; ++axis)
    {
      box.first[axis] = firstCorner[axis];
      box.second[axis] = secondCorner[axis];
    }
    if (number >= this->GetNumberOfIndexedOutputs())
    {
      this->SetNthOutput(number, this->MakeOutput(number));
    }
    this->Modified();
    return number;
  }

  /** One box of the first image, in place of any others: its first corner, and then its second. For Python. */
  void
  SetBox(const std::vector<double> & corners)
  {
    if (corners.size() != 2 * ImageDimension)
    {
      itkExceptionMacro(<< "a box has " << 2 * ImageDimension << " numbers");
    }
    ClearBoxes();
    AddBox(0, corners.data(), corners.data() + ImageDimension);
  }

  void
  ClearBoxes()
  {
    m_Boxes.clear();
    this->RemoveDeviceOutputsFrom(1);
    this->SetNumberOfIndexedOutputs(1);
    this->Modified();
  }

  SizeValueType
  GetNumberOfBoxes() const
  {
    return m_Boxes.size();
  }

  /** Of every crop. Required. */
  itkSetMacro(Size, SizeType);
  itkGetConstReferenceMacro(Size, SizeType);

  /** Corners by default. */
  itkSetMacro(Sampling, CLSampling);
  itkGetConstMacro(Sampling, CLSampling);
  itkCLSetByNameMacro(Sampling, clreg::Sampling::Snapped);

  /** Linear, the default, or Nearest. */
  itkSetMacro(Interpolation, CLInterpolation);
  itkGetConstMacro(Interpolation, CLInterpolation);
  itkCLSetByNameMacro(Interpolation, clreg::Interpolation::Label);

  /** Of every channel outside the image. 0 by default. */
  itkSetMacro(DefaultPixelValue, float);
  itkGetConstMacro(DefaultPixelValue, float);

protected:
  CLCropAndResizeImageFilter() = default;
  ~CLCropAndResizeImageFilter() override = default;

  void
  DescribeOutputs() override
  {
    std::vector<clreg::ImageView> images;
    for (unsigned int n = 0; n < this->GetNumberOfIndexedInputs(); ++n)
    {
      if (this->GetInput(n) == nullptr)
      {
        itkExceptionMacro(<< "image " << n << " is missing");
      }
      images.push_back(clreg::WholeGridOf(*this->GetInput(n)));
    }
    const auto grids = clreg::WithITKErrors([&] { return clreg::GridsOfCrops(images, m_Boxes, Settings()); });
    for (unsigned int n = 0; n < grids.size(); ++n)
    {
      TOutputImage & crop = *this->GetOutput(n);
      crop.SetLargestPossibleRegion(m_Size);
      crop.SetRequestedRegionToLargestPossibleRegion();
      crop.SetNumberOfComponentsPerPixel(this->GetInput()->GetNumberOfComponentsPerPixel());
      clreg::PlaceOnGrid(crop, grids[n]);
    }
  }

  std::string
  TryToGenerateData() override
  {
    std::vector<clreg::ImageView>  images(this->GetNumberOfIndexedInputs());
    std::vector<clreg::OutputView> crops(m_Boxes.size());
    for (unsigned int n = 0; n < this->GetNumberOfIndexedInputs(); ++n)
    {
      images[n] = this->InputView(this->GetInput(n));
    }
    for (unsigned int n = 0; n < m_Boxes.size(); ++n)
    {
      crops[n] = this->PrepareOutput(n);
    }
    this->RunOperation([&](const clreg::Execution & execution)
                       { return clreg::CropAndResize(execution, images, m_Boxes, Settings(), crops); });
    return {};
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    Superclass::PrintSelf(os, indent);
    os << indent << "Size: " << m_Size << '\n';
    os << indent << "Sampling: " << m_Sampling << '\n';
    os << indent << "Interpolation: " << m_Interpolation << '\n';
    os << indent << "DefaultPixelValue: " << m_DefaultPixelValue << '\n';
    os << indent << "NumberOfBoxes: " << m_Boxes.size() << '\n';
  }

private:
  clreg::CropSettings
  Settings() const
  {
    clreg::CropSettings settings{ { 1, 1, 1 }, m_Sampling, m_Interpolation, m_DefaultPixelValue };
    std::copy(m_Size.begin(), m_Size.end(), settings.size.begin());
    return settings;
  }

  std::vector<clreg::CropBox> m_Boxes;
  SizeType                    m_Size{};
  CLSampling                  m_Sampling = CLSampling::Corners;
  CLInterpolation             m_Interpolation = CLInterpolation::Linear;
  float                       m_DefaultPixelValue = 0;
};
} // namespace itk

#endif
