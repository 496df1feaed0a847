// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLCellDetectionFilter_h
#define itkCLCellDetectionFilter_h

#include "itkCLDeviceInputs.h"
#include "itkCLGICOVSettings.h"
#include "itkPointSet.h"

namespace itk
{
struct CLCellData
{
  double radius = 0; ///< In physical units.
  double score = 0;  ///< Negative for a bright cell, except in Rodinia mode.

  std::vector<double>
  Fields() const
  {
    return { radius, score };
  }
};

/** \class CLCellSource
 * \brief The base of filters that take an image and give its cells as a point set.
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TData, unsigned int VDimension, typename TProcess>
class ITK_TEMPLATE_EXPORT CLCellSource : public CLDetectionSettings<TProcess>
{
public:
  using InputImageType = TInputImage;
  using PointSetType = PointSet<TData, VDimension, DefaultStaticMeshTraits<TData, VDimension, VDimension, double>>;

  using ProcessObject::SetInput;

  void
  SetInput(const TInputImage * image)
  {
    this->SetPrimaryInput(const_cast<TInputImage *>(image));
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

  /** The output for Python, with a row for each point: its coordinates and then the fields of its data. */
  vnl_matrix<double>
  GetTable()
  {
    vnl_matrix<double> table(GetOutput()->GetNumberOfPoints(), VDimension + TData().Fields().size());
    for (unsigned int row = 0; row < table.rows(); ++row)
    {
      const auto fields = GetOutput()->GetPointData()->ElementAt(row).Fields();
      std::copy(fields.begin(), fields.end(), std::copy_n(GetOutput()->GetPoint(row).begin(), VDimension, table[row]));
    }
    return table;
  }

protected:
  CLCellSource()
  {
    this->SetNumberOfRequiredInputs(1);
    this->SetNthOutput(0, PointSetType::New());
  }

  using ProcessObject::MakeOutput;

  DataObject::Pointer
  MakeOutput(ProcessObject::DataObjectPointerArraySizeType /*index*/) override
  {
    return PointSetType::New().GetPointer();
  }

  // A point set takes no information from an image.
  void
  GenerateOutputInformation() override
  {
  }

  void
  ClearOutput()
  {
    GetOutput()->SetPoints(PointSetType::PointsContainer::New());
    GetOutput()->SetPointData(PointSetType::PointDataContainer::New());
    GetOutput()->SetBufferedRegion(GetOutput()->GetRequestedRegion());
  }

  void
  AddPoint(const clreg::Vector & centre, const TData & data)
  {
    GetOutput()->GetPoints()->push_back(typename PointSetType::PointType(centre.data()));
    GetOutput()->GetPointData()->push_back(data);
  }
};

/** \class CLCellDetectionFilter
 * \brief Finds round objects at the peaks of CLGICOVImageFilter's score.
 *
 * The output has their centres in physical space, strongest first, with a CLCellData for each. Unless radii are set, it
 * finds them in the image. CLCellTrackingFilter takes a stack of frames.
 *
 * \ingroup ImageFeatureExtraction
 * \ingroup CLRegistration
 */
template <typename TInputImage>
class ITK_TEMPLATE_EXPORT CLCellDetectionFilter
  : public CLCellSource<TInputImage, CLCellData, TInputImage::ImageDimension, CLDeviceInputs<ProcessObject>>
{
public:
  static_assert(clreg::IsSupportedImage<TInputImage>);
  static constexpr unsigned int ImageDimension = TInputImage::ImageDimension;

  itkCLClassMacro(CLCellDetectionFilter);
  using Superclass = CLCellSource<TInputImage, CLCellData, ImageDimension, CLDeviceInputs<ProcessObject>>;

  void
  SetDeviceInput(const CLDeviceImage<TInputImage> * image)
  {
    this->ConnectDeviceInput(this->GetPrimaryInputName(), image);
  }

protected:
  CLCellDetectionFilter() = default;
  ~CLCellDetectionFilter() override = default;

  void
  GenerateOutputInformation() override
  {
    this->DescribeDeviceInputs();
  }

  void
  GenerateData() override
  {
    clreg::Detections found;
    this->RunOperation(
      [&](const clreg::Execution & execution)
      {
        return (found = clreg::DetectCells(execution, { this->InputView(this->GetInput()) }, this->DetectionSettings()))
          .backend;
      });
    this->ClearOutput();
    for (const clreg::Cell & cell : found.ofFrames.front())
    {
      this->AddPoint(cell.centre, { cell.radius, cell.score });
    }
    if (found.isTextured)
    {
      itkWarningMacro(<< clreg::TexturedWarning);
    }
  }
};
} // namespace itk

#endif
