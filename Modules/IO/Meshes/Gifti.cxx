#include "Compute/Text.h"
#include "IO/Axes.h"
#include "IO/Base64.h"
#include "IO/NumberTable.h"
#include "Meshes/Xml.h"

namespace clreg
{
namespace
{
// Of an array of three columns.
std::vector<Vector>
GiftiRows(const pugi::xml_node & array)
{
  const std::size_t count = array.attribute("Dim0").as_uint();
  const std::string text = array.child("Data").text().get();
  const PixelType   type = Says(array, "DataType", "NIFTI_TYPE_FLOAT64")   ? PixelType::Float64
                           : Says(array, "DataType", "NIFTI_TYPE_FLOAT32") ? PixelType::Float32
                                                                           : PixelType::Int32;
  if (Says(array, "Encoding", "ASCII"))
  {
    return Cursor{ text }.Vectors(count);
  }
  const std::string         bytes = DecodeBase64(text);
  const std::vector<double> numbers =
    NumbersIn(Says(array, "Encoding", "Base64Binary") ? bytes : InflatedTo(bytes, 3 * count * BytesOf(type)), 3 * count,
              type, Says(array, "Endian", "BigEndian"));
  std::vector<Vector> rows = InThrees(numbers);
  for (std::size_t n = 0; Says(array, "ArrayIndexingOrder", "ColumnMajorOrder") && n < 3 * count; ++n)
  {
    rows[n % count][n / count] = numbers[n];
  }
  return rows;
}

void
PutGiftiData(const pugi::xml_node & array, const char * encoding, const std::string & text)
{
  SetAttribute(array, "Encoding", encoding);
  SetAttribute(array, "Endian", "LittleEndian");
  SetAttribute(array, "ArrayIndexingOrder", "RowMajorOrder");
  array.child("Data").text().set(text.c_str());
}

// FreeSurfer keeps a surface about the middle of its volume, and as if that volume's axes ran left, down and forwards.
// Other programs may give a matrix.
AffineMap
GiftiToScanner(const pugi::xml_node & array)
{
  const AffineMap coronal = MapOfColumns({ -1, 0, 0 }, { 0, 0, -1 }, { 0, 1, 0 });
  AffineMap       volume = coronal;
  for (const pugi::xml_node & entry : array.child("MetaData").children("MD"))
  {
    const std::string name = entry.child("Name").text().get();
    const std::size_t column =
      name.size() == 10 && name.rfind("VolGeom", 0) == 0 ? std::string_view("XYZC").find(name[7]) : 4;
    if (const std::size_t row = column < 4 ? std::string_view("RAS").find(name[9]) : 3; row < 3)
    {
      volume.rows[row][column] = NumberInCell(entry.child("Value").text().get(), name);
    }
  }
  AffineMap            toScanner = volume * coronal.Inverse();
  const pugi::xml_node system = array.child("CoordinateSystemTransformMatrix");
  const auto           isScanners = [&](const char * space)
  { return std::string_view(system.child(space).text().get()).find("SCANNER_ANAT") != std::string::npos; };
  for (int entry = 0; entry < 12 && isScanners("TransformedSpace") && volume.rows == coronal.rows; ++entry)
  {
    toScanner.rows[entry / 4][entry % 4] = Cursor{ system.child("MatrixData").text().get() }.Numbers(12)[entry];
  }
  return isScanners("DataSpace")    ? AffineMap()
         : toScanner.IsInvertible() ? toScanner
                                    : throw InputError("its volume's geometry is singular");
}
} // namespace

Mesh
ReadGifti(const std::string & file)
{
  const XmlDocument    document = ParsedXml(file);
  const pugi::xml_node root = document->child("GIFTI");
  const auto isPoints = [](const pugi::xml_node & node) { return Says(node, "Intent", "NIFTI_INTENT_POINTSET"); };
  const pugi::xml_node array = root.find_child(isPoints);
  const bool           areDoubles = Says(array, "DataType", "NIFTI_TYPE_FLOAT64");
  if (std::count_if(root.begin(), root.end(), isPoints) != 1 || !Says(array, "Dim1", "3") ||
      !(areDoubles || Says(array, "DataType", "NIFTI_TYPE_FLOAT32")))
  {
    throw InputError("does not hold one set of points; a file of values alone needs no mapping");
  }
  if (!root.find_child_by_attribute("Encoding", "ExternalFileBinary").empty())
  {
    throw InputError("keeps its arrays in another file, which is not supported");
  }
  Mesh mesh{ GiftiRows(array) };
  mesh.toLPS = FlipXY * GiftiToScanner(array);
  mesh.encode = [document, root, array, areDoubles](const Mesh & moved)
  {
    PutGiftiData(array, "Base64Binary", EncodeBase64(BytesOfVectors(moved.points, areDoubles, false)));
    if (const pugi::xml_node triangles = root.find_child_by_attribute("Intent", "NIFTI_INTENT_TRIANGLE");
        moved.isMirrored && !triangles.empty())
    {
      std::vector<Vector> corners = GiftiRows(triangles);
      std::for_each(corners.begin(), corners.end(), [](Vector & three) { std::swap(three[1], three[2]); });
      PutGiftiData(triangles, "ASCII", TextOfVectors(corners));
    }
    return TextOfXml(document);
  };
  return mesh;
}
} // namespace clreg
