#ifndef itkCLImageFilter_h
#define itkCLImageFilter_h

#include "itkCLBackend.h"
#include "itkCLDeviceImage.h"
#include "itkCLImageViews.h"

#include <functional>
#include <map>

namespace itk
{
/** \class CLImageFilter
 * \brief Adds the choice of backend, and device inputs and outputs, to a stock filter class.
 *
 * A filter that is updated only through a device output leaves its host output empty. Updating that then downloads the
 * pixels, without running the filter again.
 *
 * The stock class sees a device input as an image with its geometry and no pixels, and gets those only if it has to do
 * the work itself.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter>
class ITK_TEMPLATE_EXPORT CLImageFilter : public CLBackendSelector<TFilter>
{
public:
  using OutputImageType = typename TFilter::OutputImageType;
  using DeviceOutputType = CLDeviceImage<OutputImageType>;

  /** Replaces the input, until SetInput() does so again. */
  template <typename TStock = TFilter>
  void
  SetDeviceInput(const CLDeviceImage<typename TStock::InputImageType> * image)
  {
    ConnectDeviceInput(this->GetPrimaryInputName(), image);
  }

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

  void
  GenerateOutputInformation() override
  {
    DescribeDeviceInputs();
    TFilter::GenerateOutputInformation();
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
    ForEachDeviceOutput([](OutputImageType &, DeviceOutputType & device) { device.Initialize(); });
    TFilter::UpdateOutputData(output);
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
    m_DeviceInputs[name] = { standIn, image, &image->m_Pixels,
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
      if (link->pixels->buffer == nullptr)
      {
        itkExceptionMacro(<< "a device input has no pixels, and no filter that makes them");
      }
      view.region = clreg::RegionOf(*input, input->GetLargestPossibleRegion());
      view.resident = link->pixels;
    }
    return view;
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
  template <typename TOperation>
  std::string
  TryOperation(std::size_t mostVoxels, TOperation && operation)
  {
    const clreg::ImageView input = InputView(this->GetInput());
    std::string            refusal = clreg::RefusalOfImages(input, *this->GetOutput(), mostVoxels);
    if (refusal.empty())
    {
      this->RunOperation([&](const clreg::Execution & execution)
                         { return operation(execution, input, PrepareOutput()); });
    }
    return refusal;
  }

  void
  GenerateData() override
  {
    const std::string refusal = TryToGenerateData();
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

  void
  VerifyInputInformation() const override
  {
    DescribeDeviceInputs();
    TFilter::VerifyInputInformation();
  }

private:
  struct DeviceInput
  {
    DataObject::Pointer      standIn;
    DataObject::ConstPointer image;
    const clreg::Resident *  pixels;
    std::function<void(int)> fillStandIn;
  };

  static constexpr const char * DeviceOutputPrefix = "DeviceOutput";

  static std::string
  DeviceOutputName(unsigned int index)
  {
    return DeviceOutputPrefix + std::to_string(index);
  }

  static std::string
  DeviceInputName(const std::string & name)
  {
    return "Device" + name;
  }

  static bool
  IsDeviceOutput(const DataObject * output)
  {
    return dynamic_cast<const DeviceOutputType *>(output) != nullptr;
  }

  const DeviceInput *
  LinkOf(const DataObject * input) const
  {
    const auto link = std::find_if(m_DeviceInputs.begin(), m_DeviceInputs.end(),
                                   [input](const auto & entry) { return entry.second.standIn == input; });
    return link != m_DeviceInputs.end() ? &link->second : nullptr;
  }

  void
  DescribeDeviceInputs() const
  {
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.standIn->CopyInformation(link.image);
    }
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

  void
  GenerateStockData()
  {
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.fillStandIn(this->Threads());
    }
    TFilter::GenerateData();
    for (const auto & [name, link] : m_DeviceInputs)
    {
      link.standIn->Initialize();
    }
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
    const auto isCurrent = [](const DeviceOutputType & device)
    { return device.HasPixels() && device.GetUpdateMTime() >= device.GetPipelineMTime(); };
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

  std::map<std::string, DeviceInput> m_DeviceInputs;
  bool                               m_WantsHostOutputs = true;
};
} // namespace itk

#endif
