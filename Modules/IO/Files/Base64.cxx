#include "IO/Base64.h"

#include <dcmtk/ofstd/ofstd.h>
#include <memory>

namespace clreg
{
std::string
EncodeBase64(const std::string & bytes)
{
  OFString text;
  OFStandard::encodeBase64(reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size(), text);
  return { text.data(), text.size() };
}

std::string
DecodeBase64(const std::string & text)
{
  std::string bytes;
  for (std::size_t first = 0, end = 0; first < text.size(); first = end)
  {
    end = std::min(text.find_first_not_of('=', text.find('=', first)), text.size());
    unsigned char *                        piece = nullptr;
    const std::size_t                      count = OFStandard::decodeBase64({ &text[first], end - first }, piece);
    const std::unique_ptr<unsigned char[]> owner(count > 0 ? piece : nullptr); // DCMTK frees an empty one itself.
    bytes.append(piece, piece + count);
  }
  return bytes;
}
} // namespace clreg
