#ifndef itkCLTransformChain_h
#define itkCLTransformChain_h

#include "clregChain.h"
#include "itkCompositeTransform.h"

#include <string>

namespace clreg
{
struct FlatTransform
{
  Chain       chain;
  std::string refusal; ///< Why `chain` cannot stand for the transform. Empty if it can.
};

/** Knows stock classes only: a subclass may map points in any way. The chain shares the transform's coefficients.
 * For 1 to 3 dimensions, in float and double. */
template <typename TParameter, unsigned int VDimension>
FlatTransform
Flatten(const itk::Transform<TParameter, VDimension, VDimension> & transform);

/** Replaces the composite's contents by stock transforms. For 2 and 3 dimensions. */
template <unsigned int VDimension>
void
AssignChain(const Chain & chain, itk::CompositeTransform<double, VDimension> & composite, int threads);
} // namespace clreg

#endif
