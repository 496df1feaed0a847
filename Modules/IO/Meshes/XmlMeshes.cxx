#include "Compute/Text.h"
#include "IO/Axes.h"
#include "IO/Codec.h"
#include "IO/NumberTable.h"
#include "Images/BinaryHeader.h"
#include "Meshes/MeshFormats.h"

#include <memory>
#include <pugixml.hpp>
#include <zlib.h>

// GIFTI, and VTK's .vtp and .vtu.
namespace clreg
{
namespace
{
using XmlDocument = std::shared_ptr<pugi::xml_document>;

XmlDocument
ParsedXml(const std::string & text)
{
  auto document = std::make_shared<pugi::xml_document>();
  if (!document->load_buffer(text.data(), text.size(), pugi::parse_full))
  {
    RefuseMeshAsCut();
  }
  return document;
}

std::string
TextOfXml(const XmlDocument & document)
{
  std::ostringstream text;
  document->save(text, "  ");
  return text.str();
}

bool
Says(const pugi::xml_node & node, const char * attribute, const char * value)
{
  return std::string_view(node.attribute(attribute).value()) == value;
}

void
SetAttribute(pugi::xml_node node, const char * name, const char * value)
{
  (node.attribute(name).empty() ? node.append_attribute(name) : node.attribute(name)).set_value(value);
}

// Several pieces may follow each other, each with its padding.
std::string
BytesInBase64(std::string text)
{
  text.erase(std::remove_if(text.begin(), text.end(), [](unsigned char c) { return std::isspace(c); }), text.end());
  std::string bytes;
  for (std::size_t first = 0, end = 0; first < text.size(); first = end)
  {
    end = text.find_first_not_of('=', text.find('=', first));
    bytes += DecodeBase64(text.substr(first, end - first));
  }
  return bytes;
}

// From zlib or gzip, if that gives so many bytes.
std::string
InflatedTo(std::string_view packed, std::uint64_t size)
{
  z_stream stream{};
  if (size > 1032 * packed.size() || size > 0xFFFFFFFF || inflateInit2(&stream, MAX_WBITS + 32) != Z_OK)
  {
    RefuseMeshAsCut();
  }
  std::string bytes(size, 0);
  stream.next_in = reinterpret_cast<Bytef *>(const_cast<char *>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef *>(bytes.data());
  stream.avail_out = static_cast<uInt>(size);
  const bool isWhole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return isWhole ? bytes : throw InputError("is cut short or damaged");
}

// Bytes start with their length or, if compressed, with the number of blocks, a block's and the last one's length, and
// each one's compressed length.
std::string
UnpackedVtkBytes(const pugi::xml_node & root, std::string_view bytes)
{
  Cursor     cursor{ bytes };
  const auto next = [&]
  {
    const std::string word(cursor.Bytes(Says(root, "header_type", "UInt64") ? 8 : 4));
    return BinaryHeader{ word, Says(root, "byte_order", "BigEndian") }.Unsigned(0, word.size());
  };
  if (Says(root, "compressor", ""))
  {
    return std::string(cursor.Bytes(static_cast<double>(next())));
  }
  if (!Says(root, "compressor", "vtkZLibDataCompressor"))
  {
    throw InputError("is compressed by another method than zlib");
  }
  const std::array           counts{ next(), next(), next() };
  std::vector<std::uint64_t> lengths;
  while (lengths.size() < counts[0])
  {
    lengths.push_back(next());
  }
  std::string all;
  for (const std::uint64_t & length : lengths)
  {
    all += InflatedTo(cursor.Bytes(static_cast<double>(length)),
                      &length == &lengths.back() && counts[2] > 0 ? counts[2] : counts[1]);
  }
  return all;
}

std::string
VtkBytesOf(const pugi::xml_node & array, std::string_view appended, std::size_t mostBytes)
{
  const pugi::xml_node   root = array.root().child("VTKFile");
  const bool             isAppended = Says(array, "format", "appended");
  const std::string_view stored =
    isAppended ? appended.substr(std::min<std::size_t>(array.attribute("offset").as_ullong(), appended.size()))
               : array.text().get();
  return isAppended && Says(root.child("AppendedData"), "encoding", "raw")
           ? UnpackedVtkBytes(root, stored)
           : UnpackedVtkBytes(root, BytesInBase64(std::string(stored.substr(0, 3 * mostBytes + 4096))));
}

std::vector<Vector>
VtkVectorsIn(const pugi::xml_node & array, std::size_t count, std::string_view appended)
{
  if (!Says(array, "NumberOfComponents", "3") || (!Says(array, "type", "Float32") && !Says(array, "type", "Float64")))
  {
    throw InputError("has points or normals that are not three floating-point numbers");
  }
  return Says(array, "format", "ascii")
           ? Cursor{ array.text().get() }.Vectors(count)
           : VectorsIn(VtkBytesOf(array, appended, 24 * count), count, Says(array, "type", "Float64"),
                       Says(array.root().child("VTKFile"), "byte_order", "BigEndian"));
}

// 3D Slicer names the space in a string. As text, that is its letters' codes.
bool
IsInRas(const pugi::xml_node & data, std::string_view appended)
{
  const pugi::xml_node space = data.child("FieldData").find_child_by_attribute("Name", "SPACE");
  return !space.empty() && (Says(space, "format", "ascii") ? Cursor{ space.text().get() }.Word() == "82"
                                                           : VtkBytesOf(space, appended, 4)[0] == 'R');
}

// As text, which leaves the offsets of the other arrays right.
void
PutVtkVectors(pugi::xml_node array, const Vector * first, std::size_t count)
{
  SetAttribute(array, "format", "ascii");
  for (const char * stale : { "offset", "RangeMin", "RangeMax" })
  {
    array.remove_attribute(stale);
  }
  array.remove_children();
  array.text().set(TextOfVectors({ first, first + count }).c_str());
}

// FreeSurfer keeps a surface about the middle of its volume, unless it was moved to the scanner's space.
Vector
FreeSurferCentreOf(const pugi::xml_node & array)
{
  Vector centre{};
  for (const pugi::xml_node & entry : array.child("MetaData").children("MD"))
  {
    const std::string name = entry.child("Name").text().get();
    const std::size_t axis =
      name.size() == 10 && name.rfind("VolGeomC_", 0) == 0 ? std::string_view("RAS").find(name.back()) : 3;
    if (axis < 3)
    {
      centre[axis] = NumberIn(Trimmed(entry.child("Value").text().get())).value_or(0);
    }
  }
  const std::string space = array.child("CoordinateSystemTransformMatrix").child("DataSpace").text().get();
  return space.find("SCANNER_ANAT") != std::string::npos ? Vector{} : centre;
}
} // namespace

Mesh
ReadXmlVtk(const std::string & file)
{
  // Appended bytes are no XML, so a mark stands in for them.
  const std::string      mark = "_appended-bytes";
  const std::size_t      first = file.find('_', file.find('>', file.find("<AppendedData")));
  const std::size_t      end = first == std::string::npos ? first : file.rfind("</AppendedData>");
  const bool             hasAppended = first < end && end != std::string::npos;
  const std::string_view appended = hasAppended ? std::string_view(file).substr(first + 1, end - first - 1) : "";
  const XmlDocument      document = ParsedXml(hasAppended ? file.substr(0, first) + mark + file.substr(end) : file);
  struct Array
  {
    pugi::xml_node node;
    std::size_t    first;
    std::size_t    count;
    bool           isOfNormals;
  };
  std::vector<Array>   arrays;
  Mesh                 mesh;
  const pugi::xml_node data = document->child("VTKFile").child(document->child("VTKFile").attribute("type").value());
  mesh.toLPS = IsInRas(data, appended) ? FlipXY : AffineMap();
  for (const pugi::xml_node & piece : data.children("Piece"))
  {
    const std::size_t    count = piece.attribute("NumberOfPoints").as_uint();
    const pugi::xml_node normals =
      piece.child("PointData").find_child_by_attribute("Name", piece.child("PointData").attribute("Normals").value());
    for (const pugi::xml_node & array : { normals, piece.child("Points").child("DataArray") })
    {
      std::vector<Vector> &     all = array == normals ? mesh.normals : mesh.points;
      const std::vector<Vector> some = array.empty() ? std::vector<Vector>() : VtkVectorsIn(array, count, appended);
      arrays.push_back({ array, all.size(), some.size(), array == normals });
      all.insert(all.end(), some.begin(), some.end());
    }
    if (arrays.back().count != count)
    {
      RefuseMeshAsCut();
    }
    for (std::size_t n = arrays.back().first; mesh.pointOfNormal.size() < mesh.normals.size(); ++n)
    {
      mesh.pointOfNormal.push_back(n);
    }
    mesh.warning = piece.child("CellData").attribute("Normals").empty()
                     ? mesh.warning
                     : "the normals of its cells were copied, not turned";
  }
  mesh.encode = [=](const Mesh & moved)
  {
    for (const auto & [node, start, count, isOfNormals] : arrays)
    {
      PutVtkVectors(node, (isOfNormals ? moved.normals : moved.points).data() + start, count);
    }
    std::string text = TextOfXml(document);
    return text.rfind(mark) != std::string::npos && hasAppended
             ? text.replace(text.rfind(mark) + 1, mark.size() - 1, appended)
             : text;
  };
  return mesh;
}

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
  const std::size_t count = array.attribute("Dim0").as_uint();
  const std::string text = array.child("Data").text().get();
  Mesh              mesh;
  if (Says(array, "Encoding", "ASCII"))
  {
    mesh.points = Cursor{ text }.Vectors(count);
  }
  else
  {
    const std::string bytes = BytesInBase64(text);
    mesh.points =
      VectorsIn(Says(array, "Encoding", "Base64Binary") ? bytes : InflatedTo(bytes, count * (areDoubles ? 24 : 12)),
                count, areDoubles, Says(array, "Endian", "BigEndian"));
  }
  const std::vector<Vector> stored = mesh.points;
  for (std::size_t n = 0;
       Says(array, "ArrayIndexingOrder", "ColumnMajorOrder") && !Says(array, "Encoding", "ASCII") && n < 3 * count; ++n)
  {
    mesh.points[n % count][n / count] = stored[n / 3][n % 3];
  }
  mesh.toLPS = FlipXY * AffineMap::Translation(FreeSurferCentreOf(array));
  mesh.warning =
    mesh.toLPS({}) == Vector{}
      ? ""
      : "is in FreeSurfer's surface space, so its centre (c_ras) was added before the mapping and taken off after it";
  mesh.encode = [document, array, areDoubles](const Mesh & moved)
  {
    SetAttribute(array, "Encoding", "Base64Binary");
    SetAttribute(array, "Endian", "LittleEndian");
    SetAttribute(array, "ArrayIndexingOrder", "RowMajorOrder");
    array.child("Data").text().set(EncodeBase64(BytesOfVectors(moved.points, areDoubles, false)).c_str());
    return TextOfXml(document);
  };
  return mesh;
}
} // namespace clreg
