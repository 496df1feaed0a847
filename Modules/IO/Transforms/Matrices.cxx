#include "Compute/Text.h"
#include "Formats/Mgh.h"
#include "IO/Axes.h"
#include "IO/NumberTable.h"
#include "Transforms/ForeignReaders.h"

#include <cmath>
#include <map>

// Matrices as text: bare ones, and FreeSurfer's LTA.
namespace clreg
{
namespace
{
// FLIRT can write its numbers in hexadecimal.
std::string
InDecimal(std::string text)
{
  for (std::size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at + 1))
  {
    char *       end = nullptr;
    const double number = std::strtod(&text[at], &end);
    text.replace(at, end - &text[at], ShortestText(number));
  }
  return text;
}

using LtaFields = std::map<std::string, std::vector<std::string>>;

std::vector<double>
LtaNumbers(const LtaFields & fields, const std::string & key, std::size_t count)
{
  if (fields.count(key) == 0 || fields.at(key).size() != count)
  {
    throw InputError("is cut short or damaged: its line '" + key + "' does not have " + std::to_string(count) +
                     " values");
  }
  std::vector<double> numbers(count);
  std::transform(fields.at(key).begin(), fields.at(key).end(), numbers.begin(),
                 [&](const std::string & cell) { return NumberInCell(cell, key); });
  return numbers;
}

AffineMap
LtaGrid(const LtaFields & fields, const std::string & side)
{
  const auto vector = [&](const char * key)
  {
    const std::vector<double> numbers = LtaNumbers(fields, side + key, 3);
    return Vector{ numbers[0], numbers[1], numbers[2] };
  };
  const Vector size = vector("volume");
  const auto   whole = [&](int axis) { return static_cast<std::int64_t>(std::clamp(size[axis], 0.0, 1e9)); };
  return VolumeGeometry{ { whole(0), whole(1), whole(2) },
                         vector("voxelsize"),
                         { vector("xras"), vector("yras"), vector("zras") },
                         vector("cras") }
    .IndexToWorld();
}

std::string
LtaGridText(const std::string & side, const Image & image, std::string name)
{
  const VolumeGeometry geometry = VolumeGeometry::Of(image);
  std::replace_if(
    name.begin(), name.end(),
    [](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0 || c == '#' || c == '='; }, '_');
  std::ostringstream text;
  text << side << " volume info\nvalid = 1  # volume info valid\nfilename = " << name.substr(0, 250)
       << "\nvolume = " << geometry.size[0] << ' ' << geometry.size[1] << ' ' << geometry.size[2] << '\n'
       << std::scientific << std::setprecision(15);
  for (const auto & [key, vector] : { std::pair("voxelsize", geometry.spacing),
                                      { "xras  ", geometry.axes[0] },
                                      { "yras  ", geometry.axes[1] },
                                      { "zras  ", geometry.axes[2] },
                                      { "cras  ", geometry.centre } })
  {
    text << key << " = " << vector[0] << ' ' << vector[1] << ' ' << vector[2] << '\n';
  }
  return text.str();
}
} // namespace

AffineMap
MatrixIn(const std::string & text)
{
  const auto rows =
    ReadTable(InDecimal(text), { { "m1", "m2", "m3", "m4" }, {}, "row of a matrix", "matrix", {} }, "its matrix").rows;
  if (rows.size() != 4 || rows[3].size() != 4 ||
      std::hypot(rows[3][0], rows[3][1], rows[3][2]) + std::abs(rows[3][3] - 1) > 1e-4)
  {
    throw InputError("is not a matrix of four rows, the last of which is 0 0 0 1");
  }
  AffineMap matrix;
  for (int row = 0; row < 3; ++row)
  {
    std::copy(rows[row].begin(), rows[row].end(), matrix.rows[row].begin());
  }
  return matrix.IsInvertible() ? matrix : throw InputError("its matrix is singular");
}

std::string
MatrixText(const AffineMap & matrix, const std::string & separator, const std::string & rowEnd)
{
  std::string text;
  for (const auto & row : { matrix.rows[0], matrix.rows[1], matrix.rows[2], { 0, 0, 0, 1 } })
  {
    text +=
      Joined({ ShortestText(row[0]), ShortestText(row[1]), ShortestText(row[2]), ShortestText(row[3]) }, separator) +
      rowEnd;
  }
  return text;
}

// Its matrix goes from the source, which is the moving image, to the destination.
AffineMap
LtaMap(const std::string & text)
{
  LtaFields   fields;
  std::string side;
  std::string rows;
  for (const TextLine & whole : LinesOf(Lowercase(text), "its text"))
  {
    const std::string line = Trimmed(whole.text.substr(0, whole.text.find('#')), " \t,;\"");
    const std::size_t mark = line.find('=');
    if (mark != std::string::npos)
    {
      fields[side + Trimmed(line.substr(0, mark), " \t,;\"")] = CellsOf(Trimmed(line.substr(mark + 1), " \t,;\""));
    }
    else if (line.rfind("src", 0) == 0 || line.rfind("dst", 0) == 0)
    {
      side = line.substr(0, 3) + ' ';
    }
    else if (side.empty() && fields.count("nxforms") > 0 && CellsOf(whole.text).size() == 4)
    {
      rows += whole.text + '\n';
    }
  }
  const double type = LtaNumbers(fields, "type", 1)[0];
  if ((type != 0 && type != 1) || LtaNumbers(fields, "nxforms", 1)[0] != 1)
  {
    throw InputError("is an LTA that is not one RAS-to-RAS or voxel-to-voxel matrix; lta_convert --outlta makes one");
  }
  const AffineMap matrix = MatrixIn(rows);
  const AffineMap source = type == 0 || !side.empty() ? LtaGrid(fields, "src ") : AffineMap();
  const AffineMap destination = type == 0 || !side.empty() ? LtaGrid(fields, "dst ") : AffineMap();
  if (type == 1)
  {
    return FlipXY * matrix.Inverse() * FlipXY;
  }
  const bool endsInCentre = text.find_first_of("\n#", Lowercase(text).rfind("cras")) == std::string::npos;
  if (endsInCentre || LtaNumbers(fields, "src valid", 1)[0] != 1 || LtaNumbers(fields, "dst valid", 1)[0] != 1 ||
      !source.IsInvertible() || !destination.IsInvertible())
  {
    throw InputError("maps voxels, but the geometry of its volumes is not valid, or lacks its last line break");
  }
  return source * matrix.Inverse() * destination.Inverse();
}

std::string
LtaText(const AffineMap &   map,
        const Image &       fixed,
        const std::string & fixedName,
        const Image &       moving,
        const std::string & movingName)
{
  return "# Written by CLRegistration\ntype      = 1 # LINEAR_RAS_TO_RAS\nnxforms   = 1\nmean      = 0.0000 0.0000 "
         "0.0000\nsigma     = 1.0000\n1 4 4\n" +
         MatrixText(FlipXY * map.Inverse() * FlipXY, " ", "\n") + LtaGridText("src", moving, movingName) +
         LtaGridText("dst", fixed, fixedName);
}

std::string
NiftyRegText(const AffineMap & map)
{
  return MatrixText(FlipXY * map * FlipXY, " ", "\n");
}
} // namespace clreg
