#include "IO/Paths.h"
#include "ITK/Formats.h"
#include "clregErrors.h"
#include "itkBSplineTransform.h"
#include "itkCLTransformChain.h"
#include "itkMatrixOffsetTransformBase.h"
#include "itkTransformFactory.h"
#include "itkTransformFileReader.h"
#include "itkTransformFileWriter.h"

#include <mutex>

namespace clreg
{
namespace
{
// ITK makes up the numbers that a line lacks.
template <unsigned int VDimension>
void
CheckCounts(const itk::Transform<double, VDimension, VDimension> & transform, const std::vector<NumberCounts> & counts)
{
  const auto * composite = dynamic_cast<const itk::CompositeTransform<double, VDimension> *>(&transform);
  for (std::size_t n = 0; n < std::min<std::size_t>(counts.size(), composite ? composite->GetNumberOfTransforms() : 1);
       ++n)
  {
    const auto & step = composite ? *composite->GetNthTransformConstPointer(n) : transform;
    if (counts[n].parameters < step.GetNumberOfParameters() ||
        counts[n].fixedParameters < std::min<std::size_t>(step.GetFixedParameters().size(), VDimension))
    {
      throw InputError(std::string("its ") + step.GetNameOfClass() + " has too few parameters");
    }
  }
}

template <unsigned int VDimension>
std::optional<StoredTransform>
FlattenIf(const itk::TransformBaseTemplate<double> * stored, const std::vector<NumberCounts> & counts)
{
  const auto * transform = dynamic_cast<const itk::Transform<double, VDimension, VDimension> *>(stored);
  if (transform == nullptr)
  {
    return {};
  }
  CheckCounts(*transform, counts);
  const FlatTransform flat = Flatten(*transform);
  if (!flat.refusal.empty())
  {
    throw InputError(flat.refusal);
  }
  return StoredTransform{ VDimension, flat.chain };
}

// ITK's reader knows only cubic B-splines, and not the base class that older ANTs wrote.
template <unsigned int VDimension>
void
RegisterTransforms()
{
  itk::TransformFactory<itk::BSplineTransform<double, VDimension, 1>>::RegisterTransform();
  itk::TransformFactory<itk::BSplineTransform<double, VDimension, 2>>::RegisterTransform();
  itk::TransformFactory<itk::MatrixOffsetTransformBase<double, VDimension, VDimension>>::RegisterTransform();
}

template <unsigned int VDimension>
void
Write(const Chain & chain, const std::string & path, int threads)
{
  const auto composite = itk::CompositeTransform<double, VDimension>::New();
  AssignChain(chain, *composite, threads);
  const auto writer = itk::TransformFileWriterTemplate<double>::New();
  writer->SetInput(ExtensionOf(path) == ".mat" ? composite->GetNthTransformConstPointer(0) : composite.GetPointer());
  writer->SetFileName(path);
  writer->Update();
}
} // namespace

StoredTransform
DecodeTransform(const std::string & path, const std::vector<NumberCounts> & counts)
{
  static std::once_flag once;
  std::call_once(once, [] { RegisterTransforms<2>(), RegisterTransforms<3>(); });
  const auto reader = itk::TransformFileReaderTemplate<double>::New();
  reader->SetFileName(path);
  CallITK([&] { reader->Update(); });
  const auto & list = *reader->GetTransformList();
  if (list.size() != 1)
  {
    throw InputError("holds " + std::to_string(list.size()) + " transforms, not one or one composite");
  }
  for (const auto & transform : { FlattenIf<2>(list.front(), counts), FlattenIf<3>(list.front(), counts) })
  {
    if (transform)
    {
      return *transform;
    }
  }
  throw InputError("is not a 2-D or 3-D transform");
}

void
EncodeTransform(const StoredTransform & transform, const std::string & path, int threads)
{
  CallITK([&] { (transform.dimension == 2 ? Write<2> : Write<3>)(transform.chain, path, threads); });
}
} // namespace clreg
