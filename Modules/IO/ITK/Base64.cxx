#include "itksys/Base64.h"
#include "IO/Codec.h"

namespace clreg
{
std::string
EncodeBase64(const std::string & bytes)
{
  std::string text(2 * bytes.size() + 4, 0);
  text.resize(itksysBase64_Encode(reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size(),
                                  reinterpret_cast<unsigned char *>(text.data()), 0));
  return text;
}

std::string
DecodeBase64(const std::string & text)
{
  if (text.size() < 4)
  {
    return {};
  }
  std::string bytes(text.size() + 3, 0);
  bytes.resize(itksysBase64_Decode(reinterpret_cast<const unsigned char *>(text.data()), 0,
                                   reinterpret_cast<unsigned char *>(bytes.data()), text.size() / 4 * 4));
  return bytes;
}
} // namespace clreg
