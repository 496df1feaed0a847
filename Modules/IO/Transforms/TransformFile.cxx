#include "IO/TransformFile.h"
#include "Compute/Text.h"
#include "IO/Codec.h"
#include "IO/ElastixFile.h"
#include "IO/ElastixTransform.h"
#include "IO/Outputs.h"
#include "IO/Reading.h"

#include <cmath>
#include <mutex>

namespace clreg
{
namespace
{
std::mutex FileMutex; // HDF5 is seldom built for threads.

struct Argument
{
  std::string path;
  bool        isInverted;
};

// "FILE", "[FILE]", "[FILE,0]" or "[FILE,1]".
Argument
Parse(const std::string & argument)
{
  if (argument.size() < 2 || argument.front() != '[' || argument.back() != ']')
  {
    return { argument, false };
  }
  const std::string inside = argument.substr(1, argument.size() - 2);
  const std::size_t comma = inside.rfind(',');
  const std::string flag = comma == std::string::npos ? "" : Trimmed(inside.substr(comma + 1));
  return { Trimmed(flag == "0" || flag == "1" ? inside.substr(0, comma) : inside), flag == "1" };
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
  try
  {
    return Naming(path, [&] { return DecodeTransform(name.Get(), counts); });
  }
  catch (const CodecError & error)
  {
    // The rest lists every class that ITK knows.
    const std::string cause = error.what();
    throw InputError(path + ": is not a transform that ITK can read: " +
                     cause.substr(0, std::min(cause.find(" Tried to"), cause.find(" The usual cause"))));
  }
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

} // namespace

StoredTransform
FieldTransform(const Image & field, const std::string & path)
{
  if (field.kind != PixelKind::Vector || field.view.components != field.dimension || IsInteger(field.view.type))
  {
    throw InputError(path + ": is an image, but not a displacement field, which would have " +
                     std::to_string(field.dimension) + " floating-point values in each voxel");
  }
  const auto isFinite = [count = field.view.region.Count() * field.dimension](const auto * values)
  { return std::all_of(values, values + count, [](auto value) { return std::isfinite(value); }); };
  if (field.view.type == PixelType::Float32 ? !isFinite(HostData<float>(field.pixels))
                                            : !isFinite(HostData<double>(field.pixels)))
  {
    throw InputError(path + ": has displacements that are not finite");
  }
  return { field.dimension, { DisplacementField{ field.View(), field.pixels } } };
}

StoredTransform
ReadTransforms(const std::vector<std::string> &               arguments,
               int                                            dimension,
               const std::map<std::string, StoredTransform> & objects)
{
  StoredTransform all{ dimension, {} };
  for (const std::string & argument : arguments)
  {
    const auto [path, isInverted] = Parse(argument);
    const StoredTransform one = objects.count(path) > 0 ? objects.at(path) : ReadOne(path);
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

std::string
PathOfTransform(const std::string & argument)
{
  return Parse(argument).path;
}

void
WriteTransform(const StoredTransform & transform, const std::filesystem::path & path, int threads)
{
  const std::scoped_lock lock(FileMutex);
  WatchingTheDisk([&] { EncodeTransform(transform, path.string(), threads); });
}
} // namespace clreg
