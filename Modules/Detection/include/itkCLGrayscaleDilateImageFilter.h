#ifndef itkCLGrayscaleDilateImageFilter_h
#define itkCLGrayscaleDilateImageFilter_h

#include "itkCLMorphologyImageFilter.h"
#include "itkGrayscaleDilateImageFilter.h"

namespace itk
{
/** \class CLGrayscaleDilateImageFilter
 * \brief GrayscaleDilateImageFilter on a GPU, or on vectorised CPU code; see CLMorphologyImageFilter.
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CLGrayscaleDilateImageFilter
  : public CLMorphologyImageFilter<GrayscaleDilateImageFilter<TInputImage, TOutputImage, TKernel>, false>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CLGrayscaleDilateImageFilter);

  using Self = CLGrayscaleDilateImageFilter;
  using Superclass = GrayscaleDilateImageFilter<TInputImage, TOutputImage, TKernel>;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;

  itkNewMacro(Self);

  const char *
  GetNameOfClass() const override
  {
    return "CLGrayscaleDilateImageFilter";
  }

protected:
  CLGrayscaleDilateImageFilter() = default;
  ~CLGrayscaleDilateImageFilter() override = default;
};
} // namespace itk

#endif
