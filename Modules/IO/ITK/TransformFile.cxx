#include "IO/TransformFile.h"

#include "IO/ElastixFile.h"
#include "IO/ElastixTransform.h"
#include "IO/Formats.h"
#include "IO/Outputs.h"
#include "IO/TransformContents.h"
#include "clregErrors.h"
#include "itkBSplineTransform.h"
#include "itkCLTransformChain.h"
#include "itkMatrixOffsetTransformBase.h"
#include "itkTransformFactory.h"
#include "itkTransformFileReader.h"
#include "itkTransformFileWriter.h"

#include <mutex>
#include <optional>
#include <regex>

namespace clreg
{
namespace
{
std::mutex FileMutex; // HDF5 is seldom built for threads.

// ITK makes up the numbers that a line lacks.
template <unsigned int VDimension>
void
CheckCounts(const itk::Transform<double, VDimension, VDimension> & transform,
            const std::vector<NumberCounts> &                      counts,
            const std::string &                                    path)
{
  const auto * composite = dynamic_cast<const itk::CompositeTransform<double, VDimension> *>(&transform);
  for (std::size_t n = 0; n < std::min<std::size_t>(counts.size(), composite ? composite->GetNumberOfTransforms() : 1);
       ++n)
  {
    const auto & step = composite ? *composite->GetNthTransformConstPointer(n) : transform;
    if (counts[n].parameters < step.GetNumberOfParameters() ||
        counts[n].fixedParameters < std::min<std::size_t>(step.GetFixedParameters().size(), VDimension))
    {
      throw InputError(path + ": its " + step.GetNameOfClass() + " has too few parameters");
    }
  }
}

template <unsigned int VDimension>
std::optional<StoredTransform>
FlattenIf(const itk::TransformBaseTemplate<double> * stored,
          const std::vector<NumberCounts> &          counts,
          const std::string &                        path)
{
  const auto * transform = dynamic_cast<const itk::Transform<double, VDimension, VDimension> *>(stored);
  if (transform == nullptr)
  {
    return {};
  }
  CheckCounts(*transform, counts, path);
  const FlatTransform flat = Flatten(*transform);
  if (!flat.refusal.empty())
  {
    throw InputError(path + ": " + flat.refusal);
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

struct Argument
{
  std::string path;
  bool        isInverted;
};

Argument
Parse(const std::string & argument)
{
  std::smatch parts;
  const bool  isBracketed = std::regex_match(argument, parts, std::regex(R"(\[\s*(.*?)\s*(,\s*([01])\s*)?\])"));
  return { isBracketed ? parts.str(1) : argument, isBracketed && parts.str(3) == "1" };
}

StoredTransform
ReadOne(const std::string & path)
{
  const FileBeingRead reading(path);
  if (IsImageFile(path))
  {
    return FieldTransform(ReadImage(path, Channels::Keep), path);
  }
  if (ElastixFile::Recognizes(path))
  {
    return ReadElastixTransform(path);
  }
  const std::scoped_lock          lock(FileMutex);
  const ReadableName              name(path);
  const std::vector<NumberCounts> counts = CheckTransformContents(path);
  RegisterFormats();
  static std::once_flag once;
  std::call_once(once,
                 []
                 {
                   RegisterTransforms<2>();
                   RegisterTransforms<3>();
                 });
  const auto reader = itk::TransformFileReaderTemplate<double>::New();
  reader->SetFileName(name.Get());
  try
  {
    reader->Update();
  }
  catch (const itk::ExceptionObject & error)
  {
    // The rest lists every class that ITK knows.
    const std::string cause = CauseOf(error);
    throw InputError(path + ": is not a transform that ITK can read: " +
                     cause.substr(0, std::min(cause.find(" Tried to"), cause.find(" The usual cause"))));
  }
  const auto & list = *reader->GetTransformList();
  if (list.size() != 1)
  {
    throw InputError(path + ": holds " + std::to_string(list.size()) + " transforms, not one or one composite");
  }
  for (const auto & transform : { FlattenIf<2>(list.front(), counts, path), FlattenIf<3>(list.front(), counts, path) })
  {
    if (transform)
    {
      return *transform;
    }
  }
  throw InputError(path + ": is not a 2-D or 3-D transform");
}

Chain
InverseOf(const Chain & chain, const std::string & path)
{
  Chain inverse;
  for (auto step = chain.rbegin(); step != chain.rend(); ++step)
  {
    if (!std::holds_alternative<AffineMap>(*step))
    {
      throw InputError(path + ": is not linear, so [FILE,1] cannot invert it; use clreg invert or points --inverse");
    }
    inverse.emplace_back(std::get<AffineMap>(*step).Inverse());
  }
  return inverse;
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
  WatchingTheDisk([&] { writer->Update(); });
}
} // namespace

StoredTransform
ReadTransforms(const std::vector<std::string> & arguments, int dimension)
{
  StoredTransform all{ dimension, {} };
  for (const std::string & argument : arguments)
  {
    const auto [path, isInverted] = Parse(argument);
    const StoredTransform one = ReadOne(path);
    if (all.dimension != 0 && one.dimension != all.dimension)
    {
      throw InputError(path + ": is a " + std::to_string(one.dimension) + "-D transform, where " +
                       std::to_string(all.dimension) + "-D is needed");
    }
    const Chain chain = isInverted ? InverseOf(one.chain, path) : one.chain;
    all.dimension = one.dimension;
    all.fixedGrid = all.files.empty() && !isInverted ? one.fixedGrid : all.fixedGrid;
    all.files.push_back(path);
    all.files.insert(all.files.end(), one.files.begin(), one.files.end());
    all.chain.insert(all.chain.end(), chain.begin(), chain.end());
  }
  return all;
}

std::vector<std::string>
PathsOfTransforms(const std::vector<std::string> & arguments)
{
  std::vector<std::string> paths(arguments.size());
  std::transform(arguments.begin(), arguments.end(), paths.begin(),
                 [](const std::string & argument) { return Parse(argument).path; });
  return paths;
}

void
WriteTransform(const StoredTransform & transform, const std::filesystem::path & path, int threads)
{
  RegisterFormats();
  const std::scoped_lock lock(FileMutex);
  try
  {
    (transform.dimension == 2 ? Write<2> : Write<3>)(transform.chain, path.string(), threads);
  }
  catch (const itk::ExceptionObject & error)
  {
    throw std::runtime_error(CauseOf(error));
  }
}
} // namespace clreg
