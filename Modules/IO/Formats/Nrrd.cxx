#include "Compute/Text.h"
#include "Deflate/GzipFile.h"
#include "Formats/Formats.h"
#include "IO/Axes.h"
#include "IO/NumberTable.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/Components.h"
#include "Images/PixelStore.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <regex>
#include <teem/nrrd.h>

namespace clreg
{
namespace
{
// In the order of PixelType.
constexpr std::array NrrdTypes{ nrrdTypeUChar, nrrdTypeChar,   nrrdTypeUShort, nrrdTypeShort, nrrdTypeUInt,
                                nrrdTypeInt,   nrrdTypeULLong, nrrdTypeLLong,  nrrdTypeFloat, nrrdTypeDouble };

void
CallTeem(const std::function<int()> & work)
{
  static std::mutex      mutex; // Teem keeps all threads' errors in one list.
  const std::scoped_lock lock(mutex);
  nrrdStateVerboseIO = 0;
  if (work() != 0)
  {
    const std::shared_ptr<char> errors(biffGetDone(NRRD), std::free);
    const std::string           all = Trimmed(errors.get(), "\n");
    throw InputError("is cut short or damaged:" + all.substr(all.find(':', all.rfind('\n') + 1) + 1, 200));
  }
}

/** Which of a file's axes are what. */
struct NrrdAxes
{
  /** If `hasLayers`, a list that comes first is of each voxel's values. */
  NrrdAxes(const Nrrd & nrrd, bool hasLayers)
  {
    for (unsigned int axis = 0; axis < nrrd.dim; ++axis)
    {
      const int  kind = nrrd.axis[axis].kind;
      const bool isList = kind == nrrdKindList || (kind == nrrdKindUnknown && nrrd.spaceDim > 0 &&
                                                   std::isnan(nrrd.axis[axis].spaceDirection[0]));
      // A field is often saved as a list of its components, which then come first.
      const bool isOfField = axis == 0 && nrrd.axis[0].size + 1 == nrrd.dim && nrrd.type >= nrrdTypeFloat;
      const bool isOfValues =
        isList ? isOfField || (hasLayers && axis == 0) : kind != nrrdKindUnknown && nrrdKindIsDomain(kind) == 0;
      (isOfValues ? values : isList || kind == nrrdKindTime || space.size() == 3 ? series : space).push_back(axis);
    }
    if (space.size() < 2 || values.size() > 1 || series.size() > 1)
    {
      throw InputError("is " + std::to_string(space.size() + series.size()) + "-D, not 2-D or 3-D");
    }
  }

  std::vector<unsigned int> values;
  std::vector<unsigned int> space;
  std::vector<unsigned int> series;
};

Vector
SpatialPart(const double * numbers, std::size_t count)
{
  Vector vector{};
  std::transform(numbers, numbers + std::min<std::size_t>(count, 3), vector.begin(),
                 [](double x) { return std::isnan(x) ? 0 : x; });
  return vector;
}

AffineMap
NrrdToLPS(const Nrrd & nrrd)
{
  const std::string space = airEnumStr(nrrdSpace, nrrd.space);
  return AffineMap::Scaling(
    { space.rfind("right-", 0) == 0 ? -1.0 : 1.0, space.find("anterior") != std::string::npos ? -1.0 : 1.0, 1 });
}

// The length of a step along an axis, and its direction if the file has a space.
std::pair<double, Vector>
NrrdStep(const Nrrd & nrrd, unsigned int axis)
{
  std::array<double, NRRD_SPACE_DIM_MAX> direction{};
  double                                 spacing = NAN;
  nrrdSpacingCalculate(&nrrd, axis, &spacing, direction.data());
  return { std::isnan(spacing) ? 1 : spacing, SpatialPart(direction.data(), nrrd.spaceDim) };
}

void
PlaceNrrd(const Nrrd & nrrd, NrrdAxes axes, Image & image)
{
  std::array<Vector, 3>    steps{ Vector{ 1, 0, 0 }, Vector{ 0, 1, 0 }, Vector{ 0, 0, 1 } };
  std::vector<std::string> units;
  for (std::size_t n = 0; n < axes.space.size(); ++n)
  {
    const auto [spacing, direction] = NrrdStep(nrrd, axes.space[n]);
    const char * unit = nrrd.spaceDim > 0 ? nrrd.spaceUnits[n] : nrrd.axis[axes.space[n]].units;
    steps[n] = AffineMap::Scaling({ spacing, spacing, spacing })(direction != Vector{} ? direction : steps[n]);
    units.emplace_back(unit != nullptr ? unit : "");
    image.view.region.size[n] = static_cast<std::int64_t>(nrrd.axis[axes.space[n]].size);
  }
  image.dimension = axes.space.size() == 2 && nrrd.spaceDim < 3 && axes.series.empty() ? 2 : 3;
  steps[2] = axes.space.size() == 2 && nrrd.spaceDim > 2 ? UnitVector(CrossProduct(steps[0], steps[1])) : steps[2];
  Vector origin{};
  nrrdOriginCalculate(&nrrd, axes.space.data(), axes.space.size(), nrrdCenterCell, origin.data());
  origin = nrrd.spaceDim > 0 ? SpatialPart(nrrd.spaceOrigin, nrrd.spaceDim) : SpatialPart(origin.data(), 3);
  image.view.indexToWorld = NrrdToLPS(nrrd) * MapOfColumns(steps[0], steps[1], steps[2], origin);
  for (const unsigned int axis : axes.series)
  {
    static const std::map<std::string, double> seconds{
      { "ms", 1e-3 }, { "msec", 1e-3 }, { "us", 1e-6 }, { "usec", 1e-6 }, { "min", 60 }
    };
    const char * unit = nrrd.axis[axis].units != nullptr ? nrrd.axis[axis].units : nrrd.spaceUnits[3];
    image.volumes = static_cast<std::int64_t>(nrrd.axis[axis].size);
    image.volumeSpacing =
      NrrdStep(nrrd, axis).first * (unit != nullptr && seconds.count(unit) > 0 ? seconds.at(unit) : 1);
  }
  ToMillimetres(image, units);
}

std::string
NrrdValue(const Nrrd & nrrd, const char * key)
{
  const std::shared_ptr<char> value(nrrdKeyValueGet(&nrrd, key), std::free);
  return value ? Lowercase(Trimmed(value.get())) : "";
}

// Teem clears all the memory that a header claims before it finds a file short, and ignores gzip's checksum. So it
// reads only the rarer layouts.
Image
WithNrrdPixels(Image image, const NrrdIoState & state, const std::filesystem::path & path, bool needsPixels)
{
  for (unsigned int n = 0; n < state.dataFNArr->len; ++n)
  {
    image.dataFiles.push_back(path.parent_path() / state.dataFN[n]);
  }
  const bool isPacked = state.encoding == nrrdEncodingGzip && state.byteSkip >= 0;
  if (state.dataFile != nullptr && state.dataFNFormat == nullptr && (isPacked || state.encoding == nrrdEncodingRaw))
  {
    const PixelStore store{ image.dataFiles.empty() ? path : image.dataFiles[0],
                            !image.dataFiles.empty(),
                            isPacked ? Encoding::Deflated : Encoding::Raw,
                            static_cast<std::uintmax_t>(std::ftell(state.dataFile)),
                            image.Bytes().size(),
                            static_cast<std::uintmax_t>(isPacked ? state.byteSkip : 0) };
    image.dataFiles.clear();
    return ReadStores({ store }, image, needsPixels, state.endian == airEndianBig);
  }
  if (needsPixels)
  {
    const std::shared_ptr<Nrrd> whole(nrrdNew(), nrrdNuke);
    CallTeem([&] { return nrrdLoad(whole.get(), path.string().c_str(), nullptr); });
    image = WithRoom(image);
    std::memcpy(image.view.pixels, whole->data, image.Bytes().size());
  }
  return image;
}

// Each voxel's values side by side, and one volume after another.
void
ReorderAxes(Nrrd nrrd, const NrrdAxes & axes, const Image & image)
{
  std::vector<unsigned int> order = axes.values;
  order.insert(order.end(), axes.space.begin(), axes.space.end());
  order.insert(order.end(), axes.series.begin(), axes.series.end());
  if (!std::is_sorted(order.begin(), order.end()))
  {
    const std::shared_ptr<Nrrd> ordered(nrrdNew(), nrrdNuke);
    nrrd.data = image.view.pixels;
    CallTeem([&] { return nrrdAxesPermute(ordered.get(), &nrrd, order.data()); });
    std::memcpy(image.view.pixels, ordered->data, image.Bytes().size());
  }
}

// Vectors and tensors are stored in the file's measurement frame.
Image
OutOfMeasurementFrame(const Image & image, const Nrrd & nrrd, int kind)
{
  const auto      axis = [&](int n) { return SpatialPart(nrrd.measurementFrame[n], 3); };
  const AffineMap toWorld =
    NrrdToLPS(nrrd) * (std::isnan(nrrd.measurementFrame[2][2]) ? AffineMap() : MapOfColumns(axis(0), axis(1), axis(2)));
  const std::string name = airEnumStr(nrrdKind, kind);
  if (name.find("matrix") != std::string::npos)
  {
    return InOtherAxes(TensorsOf(image), image.view.indexToWorld.Orientation().Transposed() * toWorld);
  }
  const bool isSpatial = name.find("vector") != std::string::npos && image.view.components == image.dimension;
  return isSpatial && !IsInteger(image.view.type) && toWorld.rows != AffineMap().rows ? InOtherAxes(image, toWorld)
                                                                                      : image;
}

std::string
NrrdFieldsOf(const Image & image, const char * encoding)
{
  const bool               isTensor = image.kind == PixelKind::Tensor;
  const bool               hasValues = image.view.components > 1;
  std::vector<double>      sizes = SizesOf(image);
  std::vector<std::string> vectors;
  for (const std::vector<double> & vector : OriginAndSteps(image))
  {
    vectors.push_back('(' + ShortestText(vector, ",") + ')');
  }
  const std::string colour = image.view.components == 3 ? "RGB-color " : "RGBA-color ";
  const std::string tensor = std::to_string(image.view.components / 3 + 1) + "D-symmetric-matrix ";
  const std::string kinds = (!hasValues                        ? ""
                             : isTensor                        ? tensor
                             : image.kind == PixelKind::Colour ? colour
                             : image.kind == PixelKind::Scalar ? "list "
                                                               : "vector ") +
                            Joined(std::vector<std::string>(sizes.size(), "domain"), " ");
  const std::string space =
    sizes.size() == 3 ? "space: left-posterior-superior" : "space dimension: " + std::to_string(sizes.size());
  sizes.insert(sizes.begin(), hasValues ? 1 : 0, image.view.components);
  std::ostringstream header;
  header << "NRRD0004\ntype: " << airEnumStr(nrrdType, NrrdTypes.at(static_cast<std::size_t>(image.view.type)))
         << "\ndimension: " << sizes.size() << '\n'
         << space << "\nsizes: " << ShortestText(sizes) << "\nspace directions: " << (hasValues ? "none " : "")
         << Joined({ vectors.begin() + 1, vectors.end() }, " ") << "\nkinds: " << kinds
         << "\nendian: little\nencoding: " << encoding << "\nspace origin: " << vectors[0] << '\n';
  return header.str();
}

// With `keys`, as ReadNrrdLayers.
Image
ReadNrrdFile(const std::filesystem::path & path, bool needsPixels, NrrdKeys * keys)
{
  // Teem would hand a pattern of data files to printf, whatever it holds.
  const std::string  start = Lowercase(StartOf(path, 1U << 20U));
  std::istringstream lines(start);
  for (std::string line; std::getline(lines, line) && !Trimmed(line).empty();)
  {
    if (start.rfind("nrrd", 0) != 0 || (line.rfind("data", 0) == 0 && std::count(line.begin(), line.end(), '%') > 1))
    {
      throw InputError("is not a NRRD file, or is damaged");
    }
  }
  const std::shared_ptr<Nrrd>        nrrd(nrrdNew(), nrrdNuke);
  const std::shared_ptr<NrrdIoState> state(nrrdIoStateNew(), nrrdIoStateNix);
  state->skipData = state->keepNrrdDataFileOpen = 1;
  CallTeem([&] { return nrrdLoad(nrrd.get(), path.string().c_str(), state.get()); });
  const std::shared_ptr<std::FILE> closer(state->dataFile, airFclose);
  const NrrdAxes                   axes(*nrrd, keys != nullptr);
  const auto *                     type = std::find(NrrdTypes.begin(), NrrdTypes.end(), nrrd->type);
  Image                            image;
  image.view.type = type != NrrdTypes.end() ? static_cast<PixelType>(type - NrrdTypes.begin())
                                            : throw InputError("has an unknown pixel type");
  const int kind = axes.values.empty() ? nrrdKindScalar : nrrd->axis[axes.values[0]].kind;
  image.view.components =
    axes.values.empty() ? 1 : static_cast<int>(std::min<std::size_t>(nrrd->axis[axes.values[0]].size, 1U << 30U));
  image.kind = kind == nrrdKindRGBColor || kind == nrrdKindRGBAColor
                 ? PixelKind::Colour
                 : KindOfComponents(image.view.type, image.view.components);
  image.meaning.intent = NrrdValue(*nrrd, "Segment0_ID").empty() ? Meaning::None : Meaning::Labels;
  image.meaning.name = NrrdValue(*nrrd, "displacement field type") == "modeling" ? "modeling" : "";
  for (std::size_t n = 0; keys != nullptr && n < nrrdKeyValueSize(nrrd.get()); ++n)
  {
    (*keys)[nrrd->kvp[2 * n]] = nrrd->kvp[2 * n + 1];
  }
  PlaceNrrd(*nrrd, axes, image);
  image = WithNrrdPixels(image, *state, path, needsPixels);
  if (!needsPixels)
  {
    return image;
  }
  ReorderAxes(*nrrd, axes, image);
  return OutOfMeasurementFrame(image, *nrrd, kind);
}
} // namespace

Image
ReadNrrd(const std::filesystem::path & path, bool needsPixels)
{
  return ReadNrrdFile(path, needsPixels, nullptr);
}

Image
ReadNrrdLayers(const std::filesystem::path & path, NrrdKeys & keys)
{
  return ReadNrrdFile(path, true, &keys);
}

void
WriteNrrd(const Image & image, const std::filesystem::path & path)
{
  const std::string dataFile = HasDataFile(path) ? "data file: " + FilesOfOutput(path).back().filename().string() : "";
  WriteWithHeader(NrrdFieldsOf(image, "raw") + dataFile + '\n',
                  image.kind == PixelKind::Tensor ? InOtherAxes(image, image.view.indexToWorld.Orientation()) : image,
                  path);
}

void
WriteNrrdLayers(const Image & image, const NrrdKeys & keys, const std::filesystem::path & path, int threads)
{
  std::string header = NrrdFieldsOf(image, "gzip");
  for (const auto & [key, value] : keys)
  {
    const std::string oneLine = std::regex_replace(value, std::regex("[\r\n]"), " ");
    header += key + ":=" + std::regex_replace(oneLine, std::regex(R"(\\)"), "$&$&") + '\n';
  }
  WriteText(path, header + '\n');
  AppendBytes(path, Gzipped(image.Bytes(), threads));
}
} // namespace clreg
