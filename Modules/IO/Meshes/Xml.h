#pragma once

#include "Meshes/MeshFormats.h"

#include <memory>
#include <pugixml.hpp>
#include <sstream>
#include <zlib.h>

// What GIFTI and VTK's XML files share.
namespace clreg
{
using XmlDocument = std::shared_ptr<pugi::xml_document>;

inline XmlDocument
ParsedXml(const std::string & text)
{
  auto document = std::make_shared<pugi::xml_document>();
  if (!document->load_buffer(text.data(), text.size(), pugi::parse_full))
  {
    RefuseMeshAsCut();
  }
  return document;
}

inline std::string
TextOfXml(const XmlDocument & document)
{
  std::ostringstream text;
  document->save(text, "  ");
  return text.str();
}

inline bool
Says(const pugi::xml_node & node, const char * attribute, const char * value)
{
  return std::string_view(node.attribute(attribute).value()) == value;
}

inline void
SetAttribute(pugi::xml_node node, const char * name, const char * value)
{
  (node.attribute(name).empty() ? node.append_attribute(name) : node.attribute(name)).set_value(value);
}

// From zlib or gzip, if that gives so many bytes.
inline std::string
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
  isWhole ? void() : RefuseMeshAsCut();
  return bytes;
}
} // namespace clreg
