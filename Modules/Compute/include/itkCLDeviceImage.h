// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLDeviceImage_h
#define itkCLDeviceImage_h

#include "clregResident.h"
#include "itkCLBackend.h"
#include "itkImageBase.h"

#include <algorithm>

namespace itk
{
/** \class CLDeviceImage
 * \brief An image that stays on a backend between filters: a TImage's geometry, and pixels that host code cannot index.
 *
 * Get one from a filter's GetDeviceOutput(), and give it to another's SetDeviceInput(). It always holds the largest
 * possible region. Where its filter ran on the CPU, the pixels are in host memory.
 *
 * \ingroup CLRegistration
 */
template <typename TImage>
class ITK_TEMPLATE_EXPORT CLDeviceImage : public ImageBase<TImage::ImageDimension>
{
public:
  itkCLClassMacro(CLDeviceImage);
  using Superclass = ImageBase<TImage::ImageDimension>;
  using ImageType = TImage;
  using RegionType = typename Superclass::RegionType;

  /** Whether it has pixels, and those of its present size. */
  bool
  HasPixels() const
  {
    return m_Pixels.buffer != nullptr && this->GetBufferedRegion() == this->GetLargestPossibleRegion();
  }

  /** Whether the pixels are in an OpenCL device's memory. */
  bool
  IsOnDevice() const
  {
    return HasPixels() && m_Pixels.device != nullptr;
  }

  /** Allocates `image` and fills it with the pixels. */
  void
  CopyTo(TImage & image, int threads) const
  {
    if (!HasPixels())
    {
      itkExceptionMacro(<< "there are no pixels; update the image first");
    }
    image.CopyInformation(this);
    image.SetBufferedRegion(this->GetLargestPossibleRegion());
    image.Allocate();
    try
    {
      m_Pixels.CopyTo(image.GetBufferPointer(), image.GetPixelContainer()->Size() * sizeof(Element), threads);
    }
    catch (const std::runtime_error & error)
    {
      image.Initialize();
      itkExceptionMacro(<< error.what());
    }
  }

  void
  Initialize() override
  {
    Superclass::Initialize();
    m_Pixels = {};
  }

  /** Shares the pixels of another device image of this type. */
  void
  Graft(const DataObject * data) override
  {
    const auto * other = dynamic_cast<const Self *>(data);
    if (other == nullptr)
    {
      itkExceptionMacro(<< "only a device image of the same type can be grafted");
    }
    Superclass::Graft(other);
    m_Pixels = other->m_Pixels;
  }

  void
  Graft(const Superclass * image) override
  {
    Graft(static_cast<const DataObject *>(image));
  }

  unsigned int
  GetNumberOfComponentsPerPixel() const override
  {
    return m_Components;
  }

  void
  SetNumberOfComponentsPerPixel(unsigned int components) override
  {
    m_Components = components;
  }

  void
  UpdateOutputInformation() override
  {
    Superclass::UpdateOutputInformation();
    this->SetRequestedRegionToLargestPossibleRegion();
  }

  void
  SetRequestedRegion(const RegionType & /*region*/) override
  {
    Superclass::SetRequestedRegion(this->GetLargestPossibleRegion());
  }

  void
  SetRequestedRegion(const DataObject * /*data*/) override
  {
    Superclass::SetRequestedRegion(this->GetLargestPossibleRegion());
  }

  bool
  RequestedRegionIsOutsideOfTheBufferedRegion() override
  {
    return !HasPixels() || m_Pixels.IsInDoubt();
  }

protected:
  CLDeviceImage() = default;
  ~CLDeviceImage() override = default;

private:
  template <typename TFilter>
  friend class CLDeviceInputs;
  template <typename TFilter>
  friend class CLImageFilter;

  using Element = typename TImage::PixelContainer::Element;

  void
  CopyFrom(const TImage & image)
  {
    const auto copy = TImage::PixelContainer::New();
    copy->Reserve(image.GetPixelContainer()->Size());
    std::copy_n(image.GetBufferPointer(), copy->Size(), copy->GetBufferPointer());
    this->CopyInformation(&image);
    this->SetRegions(image.GetLargestPossibleRegion());
    m_Pixels = { { copy->GetBufferPointer(), [copy](void *) {} }, nullptr };
  }

  clreg::Resident m_Pixels;
  unsigned int    m_Components = 1;
};
} // namespace itk

#endif
