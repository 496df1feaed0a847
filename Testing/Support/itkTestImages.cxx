#include "itkTestImages.h"

#include "Compute/Text.h"
#include "itkFormats.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkNearestNeighborInterpolateImageFunction.h"
#include "itkTransformFileReader.h"
#include "itkTransformFileWriter.h"

template class itk::ResampleImageFilter<itk::Image<float, 2>, itk::Image<float, 2>>;
template class itk::ResampleImageFilter<itk::Image<float, 3>, itk::Image<float, 3>>;

namespace clreg::testing
{
template <unsigned int VDimension>
typename itk::Image<float, VDimension>::Pointer
StockResample(const itk::Image<float, VDimension> * image,
              const itk::ImageBase<VDimension> *    grid,
              const StockTransform<VDimension> *    transform,
              double                                outside,
              bool                                  isNearest)
{
  const auto filter = itk::ResampleImageFilter<itk::Image<float, VDimension>, itk::Image<float, VDimension>>::New();
  filter->SetInput(image);
  filter->SetOutputParametersFromImage(grid);
  filter->SetTransform(transform);
  if (isNearest)
  {
    filter->SetInterpolator(itk::NearestNeighborInterpolateImageFunction<itk::Image<float, VDimension>>::New());
  }
  filter->SetDefaultPixelValue(static_cast<float>(outside));
  filter->Update();
  return filter->GetOutput();
}

template <unsigned int VDimension>
int
CountFolds(const StockTransform<VDimension> & transform, const itk::ImageBase<VDimension> & grid)
{
  Index sizes{ 1, 1, 1 };
  std::copy_n(grid.GetLargestPossibleRegion().GetSize().begin(), VDimension, sizes.begin());
  const Extent        size = ExtentOf(sizes);
  const AffineMap     indexToWorld = IndexToWorldOf(grid);
  std::vector<Vector> positions(CountOf(size));
  itk::MultiThreaderBase::New()->ParallelizeArray(
    0, positions.size(), [&](std::ptrdiff_t n) { positions[n] = Mapped(transform, indexToWorld(IndexAt(size, n))); },
    nullptr);

  const Index steps{ 1, size.x, std::int64_t{ size.x } * size.y };
  int         folds = 0;
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    AffineMap jacobian;
    for (unsigned int axis = 0; axis < VDimension; ++axis)
    {
      const std::int64_t at = std::llround(IndexAt(size, n)[axis]);
      for (unsigned int row = 0; row < VDimension; ++row)
      {
        jacobian.rows[row][axis] =
          positions[n + (at + 1 < sizes[axis] ? steps[axis] : 0)][row] - positions[n - (at > 0 ? steps[axis] : 0)][row];
      }
    }
    folds += jacobian.Determinant() * indexToWorld.Determinant() > 0 ? 0 : 1;
  }
  return folds;
}

template <unsigned int VDimension>
typename itk::Image<float, VDimension>::Pointer
ReadFloats(const std::string & path)
{
  RegisterFormats();
  return itk::ReadImage<itk::Image<float, VDimension>>(path);
}

template <unsigned int VDimension>
void
WriteFloats(const itk::Image<float, VDimension> * image, const std::string & path)
{
  RegisterFormats();
  itk::WriteImage(image, path);
}

template <unsigned int VDimension>
typename StockTransform<VDimension>::ConstPointer
ReadStockTransform(const std::string & path)
{
  RegisterFormats();
  const auto reader = itk::TransformFileReader::New();
  reader->SetFileName(path);
  reader->Update();
  return &dynamic_cast<const StockTransform<VDimension> &>(*reader->GetTransformList()->front());
}

void
WriteStockTransform(const itk::Object * transform, const std::string & path)
{
  RegisterFormats();
  const auto writer = itk::TransformFileWriter::New();
  writer->SetInput(transform);
  writer->SetFileName(path);
  writer->Update();
}

std::string
ExampleImage(const std::string & name)
{
  for (const std::filesystem::path folder :
       { Environment("CLREG_EXAMPLE_DATA"), std::string("/usr/share/doc/insighttoolkit5-examples/examples/Data"),
         std::string("/usr/share/mricron/templates") })
  {
    if (std::filesystem::exists(folder / name))
    {
      return folder / name;
    }
  }
  return {};
}

#define CLREG_INSTANTIATE(D)                                                                                      \
  template itk::Image<float, D>::Pointer   StockResample(const itk::Image<float, D> *, const itk::ImageBase<D> *, \
                                                         const StockTransform<D> *, double, bool);                \
  template int                             CountFolds(const StockTransform<D> &, const itk::ImageBase<D> &);      \
  template itk::Image<float, D>::Pointer   ReadFloats<D>(const std::string &);                                    \
  template void                            WriteFloats(const itk::Image<float, D> *, const std::string &);        \
  template StockTransform<D>::ConstPointer ReadStockTransform<D>(const std::string &)
CLREG_INSTANTIATE(2);
CLREG_INSTANTIATE(3);
} // namespace clreg::testing
