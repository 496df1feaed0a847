#ifndef itkCLCorrelationImageToImageMetricv4_h
#define itkCLCorrelationImageToImageMetricv4_h

#include "itkCLImageMetric.h"
#include "itkCorrelationImageToImageMetricv4.h"

namespace itk
{
/** \class CLCorrelationImageToImageMetricv4
 * \brief CorrelationImageToImageMetricv4 on a GPU, or on vectorised CPU code.
 *
 * CLImageMetric says what it handles. For a displacement field, which the superclass does not support, it gives each
 * voxel its own derivative.
 *
 * \ingroup CLRegistration
 */
template <typename TFixedImage,
          typename TMovingImage,
          typename TVirtualImage = TFixedImage,
          typename TInternalComputationValueType = double,
          typename TMetricTraits =
            DefaultImageToImageMetricTraitsv4<TFixedImage, TMovingImage, TVirtualImage, TInternalComputationValueType>>
class ITK_TEMPLATE_EXPORT CLCorrelationImageToImageMetricv4
  : public CLImageMetric<CorrelationImageToImageMetricv4<TFixedImage,
                                                         TMovingImage,
                                                         TVirtualImage,
                                                         TInternalComputationValueType,
                                                         TMetricTraits>>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CLCorrelationImageToImageMetricv4);

  using Self = CLCorrelationImageToImageMetricv4;
  using Superclass = CorrelationImageToImageMetricv4<TFixedImage,
                                                     TMovingImage,
                                                     TVirtualImage,
                                                     TInternalComputationValueType,
                                                     TMetricTraits>;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;

  itkNewMacro(Self);

  const char *
  GetNameOfClass() const override
  {
    return "CLCorrelationImageToImageMetricv4";
  }

protected:
  CLCorrelationImageToImageMetricv4()
    : CLImageMetric<Superclass>(clreg::MetricKind::Correlation)
  {
  }

  ~CLCorrelationImageToImageMetricv4() override = default;
};
} // namespace itk

#endif
