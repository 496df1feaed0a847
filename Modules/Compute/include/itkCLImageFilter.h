// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLImageFilter_h
#define itkCLImageFilter_h

#include "itkCLDeviceInputs.h"

namespace itk
{
/** \class CLImageFilter
 * \brief Adds the choice of backend, and device inputs and outputs, to a stock filter class.
 *
 * A filter that is updated only through a device output leaves its host output empty. Updating that then downloads the
 * pixels, without running the filter again.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter>
class ITK_TEMPLATE_EXPORT CLImageFilter : public CLDeviceInputs<TFilter>
{
public:
  using OutputImageType = typename TFilter::OutputImageType;
  using DeviceOutputType = CLDeviceImage<OutputImageType>;

  DeviceOutputType *
  GetDeviceOutput(unsigned int index = 0)
  {
    if (HostOutput(index) == nullptr)
    {
      itkExceptionMacro(<< "there is no image output " << index);
    }
    if (DeviceOutput(index) == nullptr)
    {
      this->ProcessObject::SetOutput(DeviceOutputName(index), DeviceOutputType::New());
    }
    return DeviceOutput(index);
  }

  using TFilter::MakeOutput;

  DataObject::Pointer
  MakeOutput(const ProcessObject::DataObjectIdentifierType & name) override
  {
    return name.rfind(DeviceOutputPrefix, 0) == 0 ? DataObject::Pointer(DeviceOutputType::New())
                                                  : TFilter::MakeOutput(name);
  }

  void
  GenerateOutputInformation() override
  {
    CLDeviceInputs<TFilter>::GenerateOutputInformation();
    DescribeOutputs();
    ForEachDeviceOutput([](OutputImageType & host, DeviceOutputType & device) { device.CopyInformation(&host); });
  }

  void
  GenerateOutputRequestedRegion(DataObject * output) override
  {
    if (IsDeviceOutput(output))
    {
      RequestWholeOutputs();
      return;
    }
    TFilter::GenerateOutputRequestedRegion(output);
  }

  void
  UpdateOutputData(DataObject * output) override
  {
    if (this->m_Updating || DownloadIfCurrent(output))
    {
      return;
    }
    m_WantsHostOutputs = !IsDeviceOutput(output);
    ForEachDeviceOutput(
      [this](OutputImageType & host, DeviceOutputType & device)
      {
        // A filter downstream may have found this host output current already, and not have read it yet.
        m_WantsHostOutputs |=
          host.GetBufferedRegion().GetNumberOfPixels() > 0 && host.GetUpdateMTime() >= host.GetPipelineMTime();
        device.Initialize();
      });
    TFilter::UpdateOutputData(output);
  }

protected:
  /** For a filter whose outputs lie on other grids than the stock class gives them. */
  virtual void
  DescribeOutputs()
  {
  }

  void
  RemoveDeviceOutputsFrom(unsigned int first)
  {
    for (unsigned int index = first; index < this->GetNumberOfIndexedOutputs(); ++index)
    {
      if (DeviceOutput(index) != nullptr)
      {
        this->RemoveOutput(DeviceOutputName(index));
      }
    }
  }

  /** Allocates what is wanted of an output's requested region. */
  clreg::OutputView
  PrepareOutput(unsigned int index = 0)
  {
    OutputImageType &  host = *HostOutput(index);
    DeviceOutputType * device = DeviceOutput(index);
    if (m_WantsHostOutputs || device == nullptr)
    {
      host.SetBufferedRegion(host.GetRequestedRegion());
      host.Allocate();
    }
    else
    {
      host.Initialize();
    }
    clreg::OutputView view = clreg::ViewOf(host);
    view.region = clreg::RegionOf(host, host.GetRequestedRegion());
    if (device != nullptr && host.GetRequestedRegion() == host.GetLargestPossibleRegion())
    {
      device->SetBufferedRegion(host.GetLargestPossibleRegion());
      view.resident = &device->m_Pixels;
    }
    return view;
  }

  /** Does the filter's work, or returns why the stock class has to. */
  virtual std::string
  TryToGenerateData() = 0;

  /** The usual case of that: `operation` takes an Execution and the views of one input and one output. */
  std::string
  TryOperation(std::size_t                                                                         mostVoxels,
               const std::function<clreg::BackendReport(
                 const clreg::Execution &, const clreg::ImageView &, const clreg::OutputView &)> & operation)
  {
    const clreg::ImageView input = this->InputView(this->GetInput());
    std::string            refusal = clreg::RefusalOfImages(input, *this->GetOutput(), mostVoxels);
    if (refusal.empty())
    {
      this->RunOperation([&](const clreg::Execution & execution)
                         { return operation(execution, input, PrepareOutput()); });
    }
    return refusal;
  }

  /** For `work` that cannot read a device input. It returns what TryToGenerateData does. */
  std::string
  TryWithInputsOnHost(const std::function<std::string()> & work)
  {
    std::string refusal;
    this->WithInputsOnHost([&] { refusal = work(); });
    return refusal;
  }

  void
  GenerateData() override
  {
    std::string refusal;
    try
    {
      this->UpdateProgress(0);
      this->StopIfAborted();
      refusal = TryToGenerateData();
    }
    catch (...)
    {
      DiscardOutputs();
      throw;
    }
    if (refusal.empty())
    {
      this->UpdateProgress(1);
    }
    else
    {
      GenerateStockData();
      this->ReportStockFallback(refusal);
    }
  }

  void
  RequestWholeOutputs()
  {
    for (unsigned int index = 0; HostOutput(index) != nullptr; ++index)
    {
      HostOutput(index)->SetRequestedRegionToLargestPossibleRegion();
    }
  }

private:
  static constexpr const char * DeviceOutputPrefix = "DeviceOutput";

  static std::string
  DeviceOutputName(unsigned int index)
  {
    return DeviceOutputPrefix + std::to_string(index);
  }

  static bool
  IsDeviceOutput(const DataObject * output)
  {
    return dynamic_cast<const DeviceOutputType *>(output) != nullptr;
  }

  OutputImageType *
  HostOutput(unsigned int index)
  {
    return index < this->GetNumberOfIndexedOutputs()
             ? dynamic_cast<OutputImageType *>(this->ProcessObject::GetOutput(index))
             : nullptr;
  }

  DeviceOutputType *
  DeviceOutput(unsigned int index)
  {
    return static_cast<DeviceOutputType *>(this->ProcessObject::GetOutput(DeviceOutputName(index)));
  }

  template <typename TVisit>
  void
  ForEachDeviceOutput(TVisit && visit)
  {
    for (unsigned int index = 0; HostOutput(index) != nullptr; ++index)
    {
      if (DeviceOutputType * device = DeviceOutput(index))
      {
        visit(*HostOutput(index), *device);
      }
    }
  }

  // Half an image must not pass for a result.
  void
  DiscardOutputs()
  {
    for (unsigned int index = 0; HostOutput(index) != nullptr; ++index)
    {
      HostOutput(index)->ReleaseData();
    }
    ForEachDeviceOutput([](OutputImageType &, DeviceOutputType & device) { device.ReleaseData(); });
  }

  void
  GenerateStockData()
  {
    this->WithInputsOnHost([this] { TFilter::GenerateData(); });
    ForEachDeviceOutput(
      [this](OutputImageType & host, DeviceOutputType & device)
      {
        if (host.GetBufferedRegion() == host.GetLargestPossibleRegion())
        {
          device.CopyFrom(host);
        }
        if (!m_WantsHostOutputs)
        {
          host.Initialize();
        }
      });
  }

  // Every level of a pyramid is filled, since Update() asks for the first alone.
  bool
  DownloadIfCurrent(const DataObject * output)
  {
    const auto isCurrent = [](DeviceOutputType & device)
    {
      return !device.RequestedRegionIsOutsideOfTheBufferedRegion() &&
             device.GetUpdateMTime() >= device.GetPipelineMTime();
    };
    bool isServed = false;
    bool areAllCurrent = true;
    ForEachDeviceOutput(
      [&](OutputImageType & host, DeviceOutputType & device)
      {
        isServed = isServed || &host == output;
        areAllCurrent = areAllCurrent && isCurrent(device);
      });
    if (isServed && areAllCurrent)
    {
      ForEachDeviceOutput(
        [&](OutputImageType & host, DeviceOutputType & device)
        {
          if (&host == output || host.GetBufferedRegion().GetNumberOfPixels() == 0)
          {
            device.CopyTo(host, this->Threads());
            host.DataHasBeenGenerated();
          }
        });
    }
    return isServed && areAllCurrent;
  }

  bool m_WantsHostOutputs = true;
};
} // namespace itk

#endif
