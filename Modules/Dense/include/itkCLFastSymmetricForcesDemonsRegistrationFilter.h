#ifndef itkCLFastSymmetricForcesDemonsRegistrationFilter_h
#define itkCLFastSymmetricForcesDemonsRegistrationFilter_h

#include "itkCLDemonsFilter.h"
#include "itkFastSymmetricForcesDemonsRegistrationFilter.h"

namespace itk
{
/** \class CLFastSymmetricForcesDemonsRegistrationFilter
 * \brief FastSymmetricForcesDemonsRegistrationFilter on a GPU, or on vectorised CPU code.
 *
 * CLDemonsFilter says what it handles.
 *
 * \ingroup CLRegistration
 */
template <typename TFixedImage, typename TMovingImage, typename TDisplacementField>
class ITK_TEMPLATE_EXPORT CLFastSymmetricForcesDemonsRegistrationFilter
  : public CLDemonsFilter<FastSymmetricForcesDemonsRegistrationFilter<TFixedImage, TMovingImage, TDisplacementField>,
                          clreg::DemonsKind::FastSymmetric>
{
public:
  itkCLClassMacro(CLFastSymmetricForcesDemonsRegistrationFilter);
  using Superclass = FastSymmetricForcesDemonsRegistrationFilter<TFixedImage, TMovingImage, TDisplacementField>;

protected:
  CLFastSymmetricForcesDemonsRegistrationFilter() = default;
  ~CLFastSymmetricForcesDemonsRegistrationFilter() override = default;
};
} // namespace itk

#endif
