#include "IO/TransformFile.h"
#include "Compute/Text.h"
#include "IO/Axes.h"
#include "IO/Codec.h"
#include "IO/ElastixFile.h"
#include "IO/ElastixTransform.h"
#include "IO/NumberTable.h"
#include "IO/Outputs.h"
#include "IO/Reading.h"
#include "Images/Components.h"
#include "Images/Gzip.h"
#include "Transforms/ForeignReaders.h"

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
  bool        isInverted = false;
  std::string owner{}; ///< Of a bare matrix.
};

// "FILE", or in brackets with any of ",0", ",1", ",flirt" and ",niftyreg".
Argument
Parse(const std::string & text)
{
  if (text.size() < 2 || text.front() != '[' || text.back() != ']')
  {
    return { text };
  }
  Argument argument{ text.substr(1, text.size() - 2) };
  for (int word = 0; word < 2 && argument.path.rfind(',') != std::string::npos; ++word)
  {
    const std::string flag = Lowercase(Trimmed(argument.path.substr(argument.path.rfind(',') + 1)));
    const bool        isOwner = flag == "flirt" || flag == "niftyreg";
    if (!isOwner && flag != "0" && flag != "1")
    {
      break;
    }
    argument.isInverted = argument.isInverted || flag == "1";
    argument.owner = isOwner ? flag : argument.owner;
    argument.path.erase(argument.path.rfind(','));
  }
  argument.path = Trimmed(argument.path);
  return argument;
}

// The grids of FSL's formats, which one pair of images can give to one file only.
class FslImages
{
public:
  FslImages(TransformImages images, const std::vector<std::string> & arguments)
    : m_Images(std::move(images))
  {
    if (arguments.size() == 1)
    {
      const bool isInverted = Parse(arguments[0]).isInverted;
      m_Images.fixed = !m_Images.fixed.empty() ? m_Images.fixed
                       : isInverted            ? m_Images.usualMoving
                                               : m_Images.usualFixed;
      m_Images.moving = !m_Images.moving.empty() ? m_Images.moving
                        : isInverted             ? m_Images.usualFixed
                                                 : m_Images.usualMoving;
    }
  }

  std::pair<Image, Image>
  For(const std::string & path, const std::string & format, const Image * ownGrid = nullptr)
  {
    const bool lacksFixed = m_Images.fixed.empty() && ownGrid == nullptr;
    if (lacksFixed || m_Images.moving.empty())
    {
      throw InputError("is " + format + ", which has a meaning only with the images that it was made for; give " +
                       (lacksFixed && m_Images.moving.empty() ? "--fixed and --moving"
                        : lacksFixed                          ? "--fixed"
                                                              : "--moving"));
    }
    if (!m_User.empty() && m_User != path)
    {
      throw InputError("needs --fixed and --moving, and so does " + m_User + "; convert one of them first");
    }
    m_User = path;
    return { ownGrid != nullptr && m_Images.fixed.empty() ? *ownGrid : m_Images.readGrid(m_Images.fixed),
             m_Images.readGrid(m_Images.moving) };
  }

private:
  TransformImages m_Images;
  std::string     m_User;
};

// A matrix of four rows stands for a 2-D one too, if it leaves z alone.
StoredTransform
LinearTransform(AffineMap map, int dimension)
{
  auto & rows = map.rows;
  if (!map.IsInvertible())
  {
    throw InputError("its matrix is singular");
  }
  if (dimension != 2 || std::hypot(rows[2][0], rows[2][1], std::hypot(rows[0][2], rows[1][2], rows[2][3])) > 1e-6)
  {
    return { 3, { map } };
  }
  rows[0][2] = rows[1][2] = 0;
  rows[2] = { 0, 0, 1, 0 };
  return { 2, { map } };
}

// FLIRT's and NiftyReg's differ only in their usual suffix and spacing.
StoredTransform
BareMatrix(const Argument & argument, const std::string & text, int dimension, FslImages & images)
{
  const AffineMap matrix = MatrixIn(text);
  const int       signsOfFlirt =
    (ExtensionOf(argument.path) == ".mat" ? 1 : 0) + (text.find("0  0  0  1") != std::string::npos ? 1 : 0);
  const bool      isKnown = !argument.owner.empty() || signsOfFlirt == 2;
  const bool      isFlirt = argument.owner.empty() ? signsOfFlirt > 0 : argument.owner == "flirt";
  StoredTransform transform = LinearTransform(FlipXY * matrix * FlipXY, dimension);
  if (isFlirt)
  {
    const auto [fixed, moving] = images.For(argument.path, "a FLIRT matrix (unless given as [FILE,niftyreg])");
    transform = LinearTransform(FlirtMap(matrix, fixed, moving), dimension == 0 ? fixed.dimension : dimension);
  }
  transform.warnings.assign(
    isKnown ? 0 : 1, argument.path + ": a bare matrix does not say whose it is, and was read as " +
                       (isFlirt ? "FLIRT's" : "NiftyReg's") + "; say which with [FILE,flirt] or [FILE,niftyreg]");
  return transform;
}

StoredTransform
ReadField(const std::string & path, FslImages & images)
{
  const Image field = ReadSeries(path, Channels::Keep);
  const int   intent = field.meaning.intent;
  if (field.volumes != 3 || field.kind != PixelKind::Scalar ||
      (intent != Meaning::None && (intent < Meaning::FnirtField || intent > Meaning::FnirtQuadratic)))
  {
    return FieldTransform(field, path);
  }
  const auto read = [&]
  {
    const auto [fixed, moving] =
      images.For(path, intent == Meaning::None ? "three volumes, as a field of FNIRT's is" : "FNIRT's",
                 intent > Meaning::FnirtField ? nullptr : &field);
    if (!field.meaning.wasFinite)
    {
      throw InputError("has displacements that are not finite");
    }
    return FnirtChain(field, path, fixed, moving);
  };
  StoredTransform transform{ 3, Naming(path, read) };
  transform.warnings.assign(intent == Meaning::None ? 1 : 0,
                            path + ": does not say whose field it is, and was read as FNIRT's");
  return transform;
}

// Nothing for the files of ITK and elastix.
std::optional<StoredTransform>
ReadMatrixFile(const Argument & argument, int dimension, FslImages & images)
{
  constexpr unsigned int mostBytes = 1U << 16U;
  const std::string      start = StartOf(argument.path, mostBytes);
  std::istringstream     raw(start.substr(0, start.find('\0')));
  const std::string      text = WithPlainLineEnds(raw);
  const std::string      lower = Lowercase(text);
  if (raw.str().size() != std::filesystem::file_size(argument.path) ||
      lower.find("insight transform") != std::string::npos || lower.find("parameters") != std::string::npos ||
      text.find_first_of("0123456789") == std::string::npos)
  {
    return {};
  }
  const bool isLta = lower.find("nxforms") != std::string::npos || ExtensionOf(argument.path) == ".lta";
  return Naming(
    argument.path,
    [&] { return isLta ? LinearTransform(LtaMap(text), dimension) : BareMatrix(argument, text, dimension, images); });
}

StoredTransform
ReadOne(const Argument & argument, int dimension, FslImages & images)
{
  const std::string & path = argument.path;
  const FileBeingRead reading(path);
  if (std::error_code ignored; std::filesystem::file_size(path, ignored) == 0)
  {
    throw InputError(path + ": is empty");
  }
  if (IsImageFile(path))
  {
    return ReadField(path, images);
  }
  if (ElastixFile::Recognizes(path))
  {
    return ReadElastixTransform(path);
  }
  if (const std::optional<StoredTransform> matrix = ReadMatrixFile(argument, dimension, images))
  {
    return *matrix;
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
FieldTransform(const Image & given, const std::string & path)
{
  Naming(path, [&] { given.CheckIsOneVolume(); });
  Image     field = given.view.components == 2 ? Flattened(given) : given;
  const int intent = field.meaning.intent;
  if (field.kind != PixelKind::Vector || field.view.components != field.dimension || IsInteger(field.view.type) ||
      field.meaning.isComplex ||
      (intent != Meaning::None && intent != Meaning::Displacements && intent != Meaning::Vectors))
  {
    throw InputError(path + ": is an image, but not a displacement field, which would have " +
                     std::to_string(field.dimension) + " floating-point values in each voxel, and no other meaning");
  }
  const auto isFinite = [count = field.view.region.Count() * field.dimension](const auto * values)
  { return std::all_of(values, values + count, [](auto value) { return std::isfinite(value); }); };
  if (!field.meaning.wasFinite || (field.view.type == PixelType::Float32 ? !isFinite(HostData<float>(field.pixels))
                                                                         : !isFinite(HostData<double>(field.pixels))))
  {
    throw InputError(path + ": has displacements that are not finite");
  }
  if (const double unit = field.meaning.millimetres; unit != 1)
  {
    field = InOtherAxes(field, AffineMap::Scaling({ unit, unit, unit }));
  }
  return { field.dimension,
           { HoldsPositions(field) ? Naming(path, [&] { return StepOfPositions(field); })
                                   : DisplacementField{ field.View(), field.pixels } } };
}

StoredTransform
ReadTransforms(const std::vector<std::string> &               arguments,
               int                                            dimension,
               const std::map<std::string, StoredTransform> & objects,
               const TransformImages &                        images)
{
  StoredTransform all{ dimension, {} };
  FslImages       fslImages(images, arguments);
  for (const std::string & argument : arguments)
  {
    const Argument parsed = Parse(argument);
    const auto & [path, isInverted, owner] = parsed;
    const StoredTransform one = objects.count(path) > 0 ? objects.at(path) : ReadOne(parsed, all.dimension, fslImages);
    if (all.dimension != 0 && one.dimension != all.dimension)
    {
      throw InputError(path + ": is a " + std::to_string(one.dimension) + "-D transform, where " +
                       std::to_string(all.dimension) + "-D is needed");
    }
    const Chain chain = isInverted ? InverseOf(one.chain, path) : one.chain;
    all.dimension = one.dimension;
    all.fixedGrid = all.files.empty() && !isInverted ? one.fixedGrid : all.fixedGrid;
    all.warnings.insert(all.warnings.end(), one.warnings.begin(), one.warnings.end());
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
