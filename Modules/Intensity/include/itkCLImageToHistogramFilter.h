// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLImageToHistogramFilter_h
#define itkCLImageToHistogramFilter_h

#include "itkCLDeviceInputs.h"
#include "itkCLMask.h"
#include "itkCLStockBins.h"
#include "itkImageToHistogramFilter.h"

#include <numeric>

namespace itk::Statistics
{
/** \class CLImageToHistogramFilter
 * \brief ImageToHistogramFilter on a GPU, or on vectorised CPU code, with a region, a mask and a second image.
 *
 * The bins and counts are the superclass's, but non-finite pixels count in no bin and no range. As there, each
 * component of a pixel is an axis of the histogram.
 *
 * \ingroup ImageFilters
 * \ingroup CLRegistration
 */
template <typename TImage>
class ITK_TEMPLATE_EXPORT CLImageToHistogramFilter : public CLDeviceInputs<ImageToHistogramFilter<TImage>>
{
public:
  itkCLClassMacro(CLImageToHistogramFilter);
  using Superclass = ImageToHistogramFilter<TImage>;
  using RegionType = typename TImage::RegionType;
  using MaskType = ImageBase<TImage::ImageDimension>;

  /** Optional. Any scalar itk::Image on the input's grid; its voxels other than 0 count. */
  itkSetInputMacro(MaskImage, MaskType);
  itkGetInputMacro(MaskImage, MaskType);

  /** Optional, on the input's grid. Its components follow the input's as the axes of a joint histogram. */
  itkSetInputMacro(SecondImage, TImage);
  itkGetInputMacro(SecondImage, TImage);

  void
  SetSecondDeviceInput(const CLDeviceImage<TImage> * image)
  {
    this->ConnectDeviceInput("SecondImage", image);
  }

  /** The part of the input that counts. A default-constructed region, the default, means all. */
  itkSetMacro(Region, RegionType);
  itkGetConstReferenceMacro(Region, RegionType);

protected:
  CLImageToHistogramFilter()
  {
    this->AddOptionalInputName("MaskImage");
    this->AddOptionalInputName("SecondImage");
  }
  ~CLImageToHistogramFilter() override = default;

  void
  VerifyInputInformation() const override
  {
    this->DescribeDeviceInputs();
    const TImage & input = *this->GetInput();
    if constexpr (clreg::HasPlainPixels<TImage>)
    {
      clreg::VerifySameGrid(input, GetMaskImage(), "the mask");
      clreg::VerifySameGrid<TImage::ImageDimension>(input, GetSecondImage(), "the second image");
    }
    if (m_Region != RegionType() &&
        (m_Region.GetNumberOfPixels() == 0 || !input.GetLargestPossibleRegion().IsInside(m_Region)))
    {
      itkExceptionMacro(<< "the region is empty, or not inside the image");
    }
  }

  void
  GenerateNthInputRequestedRegion(unsigned int piece) override
  {
    Superclass::GenerateNthInputRequestedRegion(piece);
    for (const char * name : { "MaskImage", "SecondImage" })
    {
      if (DataObject * other = this->ProcessObject::GetInput(name))
      {
        other->SetRequestedRegionToLargestPossibleRegion();
      }
    }
  }

  void
  StreamedGenerateData(unsigned int piece) override
  {
    m_Refusal = piece == 0 ? Refusal() : m_Refusal;
    if (!m_Refusal.empty())
    {
      if (GetMaskImage() != nullptr || GetSecondImage() != nullptr || m_Region != RegionType())
      {
        itkExceptionMacro(<< "cannot use a mask, a region or a second image: " << m_Refusal);
      }
      this->WithInputsOnHost([&] { Superclass::StreamedGenerateData(piece); });
      this->ReportStockFallback(m_Refusal);
    }
    else if constexpr (clreg::HasPlainPixels<TImage>)
    {
      this->RunOperation([&](const clreg::Execution & execution) { return CountPiece(execution, piece); });
    }
  }

  void
  AfterStreamedGenerateData() override
  {
    if (!m_Refusal.empty())
    {
      Superclass::AfterStreamedGenerateData();
    }
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CLDeviceInputs<Superclass>::PrintSelf(os, indent);
    os << indent << "Region: " << m_Region << '\n';
  }

private:
  using Measurements = typename Superclass::HistogramMeasurementVectorType;

  std::string
  Refusal() const
  {
    if constexpr (clreg::HasPlainPixels<TImage>)
    {
      const clreg::ImageView input = this->InputView(this->GetInput());
      const auto             size = Size(input.components);
      if (std::accumulate(size.begin(), size.end(), 1.0, std::multiplies<double>()) > clreg::MostHistogramBins)
      {
        return "there are more than " + std::to_string(clreg::MostHistogramBins) + " bins";
      }
      return clreg::RefusalOfImages(input, *this->GetInput(),
                                    clreg::MostFilteredVoxels / std::max(input.components, 1));
    }
    else
    {
      return clreg::NotPlainImages;
    }
  }

  typename Superclass::HistogramSizeType
  Size(unsigned int axes) const
  {
    typename Superclass::HistogramSizeType size(axes);
    size.Fill(256);
    return this->GetHistogramSizeInput() != nullptr ? this->GetHistogramSize() : size;
  }

  bool
  HasAutomaticRange() const
  {
    return this->GetAutoMinimumMaximumInput() != nullptr && this->GetAutoMinimumMaximum();
  }

  // `census` is null unless the range is automatic.
  void
  InitializeBins(unsigned int axes, const clreg::Census * census)
  {
    using Limits = NumericTraits<typename Superclass::ValueType>;
    const auto   size = Size(axes);
    Measurements low(axes);
    Measurements high(axes);
    low.Fill(static_cast<double>(Limits::NonpositiveMin()) - 0.5);
    high.Fill(static_cast<double>(Limits::max()) + 0.5);
    if (census == nullptr)
    {
      low = this->GetHistogramBinMinimumInput() != nullptr ? this->GetHistogramBinMinimum() : low;
      high = this->GetHistogramBinMaximumInput() != nullptr ? this->GetHistogramBinMaximum() : high;
    }
    if (size.size() != axes || low.size() != axes || high.size() != axes)
    {
      itkExceptionMacro(<< "the histogram's size, minimum and maximum need " << axes << " entries each");
    }
    for (unsigned int axis = 0; census != nullptr && axis < axes; ++axis)
    {
      const clreg::Spread spread = census->SpreadOf(axis);
      const double        width = (spread.high - spread.low) / std::max<double>(size[axis], 1);
      low[axis] = spread.low;
      high[axis] = spread.high + width / this->GetMarginalScale();
    }
    this->GetOutput()->SetClipBinsAtEnds(true);
    clreg::InitializeStockBins(*this->GetOutput(), size, low, high);
  }

  std::vector<clreg::BinEdges>
  Cells() const
  {
    const auto &                 histogram = *this->GetOutput();
    std::vector<clreg::BinEdges> cells;
    for (unsigned int axis = 0; axis < histogram.GetMeasurementVectorSize(); ++axis)
    {
      // The last bin takes what Math::AlmostEquals its upper edge.
      const double top = histogram.GetDimensionMaxs(axis).back();
      cells.push_back(
        clreg::CellsOf(histogram, axis, histogram.GetBinMin(axis, 0),
                       std::max(Math::FloatAddULP(top, 4), top + 0.1 * NumericTraits<double>::epsilon())));
    }
    return cells;
  }

  clreg::BackendReport
  CountPiece(const clreg::Execution & execution, unsigned int piece)
  {
    const TImage &                input = *this->GetInput();
    std::vector<clreg::ImageView> images{ this->InputView(&input) };
    unsigned int                  axes = images.front().components;
    if (GetSecondImage() != nullptr)
    {
      axes += images.emplace_back(this->InputView(GetSecondImage())).components;
    }
    if (piece == 0 && !HasAutomaticRange())
    {
      InitializeBins(axes, nullptr);
    }
    RegionType region = input.GetLargestPossibleRegion();
    this->GetRegionSplitter()->GetSplit(piece, this->GetNumberOfInputRequestedRegions(), region);
    if (m_Region != RegionType() && !region.Crop(m_Region))
    {
      return { this->GetBackendUsed(), this->GetDeviceName(), this->GetFallbackReason() };
    }
    return clreg::TakeCensus(execution, images, clreg::ViewOfMask(GetMaskImage()), clreg::RegionOf(input, region),
                             [&](const clreg::Census & census)
                             {
                               if (HasAutomaticRange())
                               {
                                 InitializeBins(axes, &census);
                               }
                               const std::vector<clreg::BinEdges> cells = Cells();
                               clreg::AddCells(*this->GetOutput(), cells, census.Count(cells));
                             });
  }

  RegionType  m_Region;
  std::string m_Refusal;
};
} // namespace itk::Statistics

#endif
