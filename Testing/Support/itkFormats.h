#pragma once

#include "itkBMPImageIOFactory.h"
#include "itkHDF5TransformIOFactory.h"
#include "itkJPEGImageIOFactory.h"
#include "itkMatlabTransformIOFactory.h"
#include "itkMetaImageIOFactory.h"
#include "itkNiftiImageIOFactory.h"
#include "itkNrrdImageIOFactory.h"
#include "itkPNGImageIOFactory.h"
#include "itkTIFFImageIOFactory.h"
#include "itkTxtTransformIOFactory.h"
#include "itkVTKImageIOFactory.h"

namespace clreg
{
template <typename... TFactories>
void
RegisterOnce()
{
  [[maybe_unused]] static const bool isDone = (itk::ObjectFactoryBase::RegisterFactory(TFactories::New()) && ...);
}

/** Stock ITK's readers and writers, the oracle for ours. */
inline void
RegisterFormats()
{
  using namespace itk;
  RegisterOnce<NiftiImageIOFactory, MetaImageIOFactory, NrrdImageIOFactory, PNGImageIOFactory, TIFFImageIOFactory,
               JPEGImageIOFactory, BMPImageIOFactory, VTKImageIOFactory, HDF5TransformIOFactory, TxtTransformIOFactory,
               MatlabTransformIOFactory>();
}
} // namespace clreg
