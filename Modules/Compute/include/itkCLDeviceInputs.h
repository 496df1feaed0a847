// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLDeviceInputs_h
#define itkCLDeviceInputs_h

#include "itkCLBackend.h"
#include "itkCLDeviceImage.h"
#include "itkCLImageViews.h"

#include <functional>
#include <map>

namespace itk
{
/** \class CLDeviceInputs
 * \brief Adds the choice of backend, and device inputs, to a stock class that reads images.
 *
 * The stock class sees a device input as an image with its geometry and no pixels, and gets those only if it has to do
 * the work itself.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter>
class ITK_TEMPLATE_EXPORT CLDeviceInputs : public CLBackendSelector<TFilter>
{
public:
  /** Replaces the input, until SetInput() does so again. */
  template <typename TStock = TFilter>
  void
  SetDeviceInput(const CLDeviceImage<typename TStock::InputImageType> * image)
  {
    ConnectDeviceInput(this->GetPrimaryInputName(), image);
  }

  void
  UpdateOutputInformation() override
  {
    for (auto link = m_DeviceInputs.begin(); link != m_DeviceInputs.end();)
    {
      const bool isReplaced = this->ProcessObject::GetInput(link->first) != link->second.standIn;
      if (isReplaced)
      {
        this->RemoveInput(DeviceInputName(link->first));
      }
      link = isReplaced ? m_DeviceInputs.erase(link) : std::next(link);
    }
    TFilter::UpdateOutputInformation();
  }

protected:
  template <typename TImage>
  void
  ConnectDeviceInput(const std::string & name, const CLDeviceImage<TImage> * image)
  {
    if (image == nullptr)
    {
      this->ProcessObject::SetInput(name, nullptr);
      return;
    }
    if (DeviceInputBehind(this->ProcessObject::GetInput(name)) == image)
    {
      return;
    }
    const auto standIn = TImage::New();
    m_DeviceInputs[name] = { standIn, image, &image->m_Pixels, [image] { return image->HasPixels(); },
                             [image, standIn](int threads) { image->CopyTo(*standIn, threads); } };
    this->ProcessObject::SetInput(name, standIn);
    this->ProcessObject::SetInput(DeviceInputName(name), const_cast<CLDeviceImage<TImage> *>(image));
  }

  /** The device image that an input stands in for, or null. */
  const DataObject *
  DeviceInputBehind(const DataObject * input) const
  {
    const DeviceInput * link = LinkOf(input);
    return link != nullptr ? link->image.GetPointer() : nullptr;
  }

  template <typename TImage>
  clreg::ImageView
  InputView(const TImage * input) const
  {
    clreg::ImageView view = clreg::ViewOf(*input);
    if (const DeviceInput * link = LinkOf(input))
    {
      if (!link->hasPixels())
      {
        itkExceptionMacro(<< "a device input has no pixels, and no filter that makes them");
      }
      view.region = clreg::RegionOf(*input, input->GetLargestPossibleRegion());
      view.resident = link->pixels;
    }
    return view;
  }

  void
  GenerateOutputInformation() override
  {
    DescribeDeviceInputs();
    TFilter::GenerateOutputInformation();
  }

  void
  VerifyInputInformation() const override
  {
    DescribeDeviceInputs();
    TFilter::VerifyInputInformation();
  }

  void
  DescribeDeviceInputs() const
  {
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.standIn->CopyInformation(link.image);
    }
  }

  void
  WithInputsOnHost(const std::function<void()> & work)
  {
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.fillStandIn(this->Threads());
    }
    work();
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.standIn->Initialize();
    }
  }

private:
  struct DeviceInput
  {
    DataObject::Pointer      standIn;
    DataObject::ConstPointer image;
    const clreg::Resident *  pixels;
    std::function<bool()>    hasPixels;
    std::function<void(int)> fillStandIn;
  };

  static std::string
  DeviceInputName(const std::string & name)
  {
    return "Device" + name;
  }

  const DeviceInput *
  LinkOf(const DataObject * input) const
  {
    const auto link = std::find_if(m_DeviceInputs.begin(), m_DeviceInputs.end(),
                                   [input](const auto & entry) { return entry.second.standIn == input; });
    return link != m_DeviceInputs.end() ? &link->second : nullptr;
  }

  std::map<std::string, DeviceInput> m_DeviceInputs;
};
} // namespace itk

#endif
