#include "IO/Base64.h"

#include "Compute/Parallel.h"

#include <algorithm>
#include <dcmtk/ofstd/ofstd.h>
#include <memory>

namespace clreg
{
std::string
EncodeBase64(const std::string & bytes, int threads)
{
  std::string text((bytes.size() + 2) / 3 * 4, 0);
  const auto  encode = [&](std::size_t begin, std::size_t end)
  {
    OFString piece;
    OFStandard::encodeBase64(reinterpret_cast<const unsigned char *>(bytes.data()) + 3 * begin,
                             std::min(3 * end, bytes.size()) - 3 * begin, piece);
    std::copy_n(piece.data(), piece.size(), text.data() + 4 * begin);
  };
  ParallelFor(threads, static_cast<std::ptrdiff_t>(text.size() / 4), 8192, encode);
  return text;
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
