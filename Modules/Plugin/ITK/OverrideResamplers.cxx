#include "ITK/Factory.h"
#include "itkCLResampleImageFilter.h"

namespace clreg
{
namespace
{
template <typename TPixel, unsigned int VDimension, typename TPrecision = double>
using Resampler =
  itk::CLResampleImageFilter<itk::Image<TPixel, VDimension>, itk::Image<TPixel, VDimension>, TPrecision>;

template <typename... TPixels>
void
OverrideFor(DropInFactory & factory)
{
  factory.Override<Resampler<TPixels, 2>..., Resampler<TPixels, 3>...>();
}
} // namespace

void
OverrideResamplers(DropInFactory & factory)
{
  OverrideFor<unsigned char, short, unsigned short, int, unsigned int, float, double>(factory);
  factory.Override<Resampler<float, 2, float>, Resampler<float, 3, float>>(); // antsApplyTransforms --float
}
} // namespace clreg
