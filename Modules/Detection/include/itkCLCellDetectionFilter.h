#ifndef itkCLCellDetectionFilter_h
#define itkCLCellDetectionFilter_h

#include "itkCLDeviceInputs.h"
#include "itkCLGICOVSettings.h"
#include "itkPointSet.h"

namespace itk
{
using CLPolarity = clreg::Polarity;

struct CLCellData
{
  double radius = 0; ///< In physical units.
  double score = 0;  ///< Negative for a bright cell, except in Rodinia mode.
};

/** \class CLCellDetectionFilter
 * \brief Finds round objects at the peaks of CLGICOVImageFilter's score.
 *
 * The output has their centres in physical space, strongest first, with a CLCellData for each. For a stack of frames,
 * set each as the input and update: the programs and buffers of the first serve the rest.
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CLCellDetectionFilter : public CLGICOVSettings<CLDeviceInputs<ProcessObject>>
{
public:
  static_assert(clreg::IsSupportedImage<TInputImage>);

  itkCLClassMacro(CLCellDetectionFilter);
  using Superclass = CLGICOVSettings<CLDeviceInputs<ProcessObject>>;
  using InputImageType = TInputImage;

  static constexpr unsigned int ImageDimension = TInputImage::ImageDimension;
  using PointSetType =
    PointSet<CLCellData, ImageDimension, DefaultStaticMeshTraits<CLCellData, ImageDimension, ImageDimension, double>>;

  using ProcessObject::SetInput;

  void
  SetInput(const TInputImage * image)
  {
    this->SetPrimaryInput(const_cast<TInputImage *>(image));
  }

  void
  SetDeviceInput(const CLDeviceImage<TInputImage> * image)
  {
    this->ConnectDeviceInput(this->GetPrimaryInputName(), image);
  }

  const TInputImage *
  GetInput() const
  {
    return static_cast<const TInputImage *>(this->GetPrimaryInput());
  }

  PointSetType *
  GetOutput()
  {
    return static_cast<PointSetType *>(this->GetPrimaryOutput());
  }

  /** Any by default. */
  itkSetMacro(Polarity, CLPolarity);
  itkGetConstMacro(Polarity, CLPolarity);

  /** On the score's magnitude. By default 1.2, or 1.8 squared in Rodinia mode. */
  void
  SetThreshold(double threshold)
  {
    this->Change(m_Threshold, threshold);
  }

protected:
  CLCellDetectionFilter()
  {
    this->SetNumberOfRequiredInputs(1);
    this->SetNthOutput(0, PointSetType::New());
  }
  ~CLCellDetectionFilter() override = default;

  using Superclass::MakeOutput;

  DataObject::Pointer
  MakeOutput(DataObjectPointerArraySizeType /*index*/) override
  {
    return PointSetType::New().GetPointer();
  }

  // A point set takes no information from an image.
  void
  GenerateOutputInformation() override
  {
    this->DescribeDeviceInputs();
  }

  void
  GenerateData() override
  {
    std::vector<clreg::Cell> cells;
    this->RunOperation(
      [&](const clreg::Execution & execution)
      {
        return clreg::DetectCells(execution, this->InputView(GetInput()),
                                  { this->GICOVSettings(), m_Polarity, m_Threshold }, cells);
      });
    const auto centres = PointSetType::PointsContainer::New();
    const auto data = PointSetType::PointDataContainer::New();
    for (const clreg::Cell & cell : cells)
    {
      centres->push_back(typename PointSetType::PointType(cell.centre.data()));
      data->push_back({ cell.radius, cell.score });
    }
    GetOutput()->SetPoints(centres);
    GetOutput()->SetPointData(data);
    GetOutput()->SetBufferedRegion(GetOutput()->GetRequestedRegion());
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    Superclass::PrintSelf(os, indent);
    os << indent << "Polarity: " << m_Polarity << '\n';
  }

private:
  CLPolarity            m_Polarity = CLPolarity::Any;
  std::optional<double> m_Threshold;
};
} // namespace itk

#endif
