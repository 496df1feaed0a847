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
  itkCLClassMacro(CLGrayscaleDilateImageFilter);
  using Superclass = GrayscaleDilateImageFilter<TInputImage, TOutputImage, TKernel>;

protected:
  CLGrayscaleDilateImageFilter() = default;
  ~CLGrayscaleDilateImageFilter() override = default;
};
} // namespace itk

#endif
