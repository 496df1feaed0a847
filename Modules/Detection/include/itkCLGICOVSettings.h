#ifndef itkCLGICOVSettings_h
#define itkCLGICOVSettings_h

#include "clregDetection.h"
#include "itkIndent.h"
#include "itkMacro.h"

namespace itk
{
/** \class CLGICOVSettings
 * \brief Adds the choice of radii and mode to a filter.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter>
class ITK_TEMPLATE_EXPORT CLGICOVSettings : public TFilter
{
public:
  /** In physical units. By default 8 and 20 times the smallest spacing. */
  void
  SetRadii(double smallest, double largest)
  {
    this->Change(m_Radii, std::array{ smallest, largest });
  }

  /** Reproduces Rodinia's leukocyte benchmark: 2-D, with its own radii, and a squared score. Off by default. */
  itkSetMacro(RodiniaMode, bool);
  itkGetConstMacro(RodiniaMode, bool);
  itkBooleanMacro(RodiniaMode);

protected:
  clreg::GICOVSettings
  GICOVSettings() const
  {
    return { m_Radii, m_RodiniaMode };
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    TFilter::PrintSelf(os, indent);
    os << indent << "RodiniaMode: " << m_RodiniaMode << '\n';
    if (m_Radii)
    {
      os << indent << "Radii: " << m_Radii->front() << " to " << m_Radii->back() << '\n';
    }
  }

private:
  std::optional<std::array<double, 2>> m_Radii;
  bool                                 m_RodiniaMode = false;
};
} // namespace itk

#endif
