#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace clreg
{
/** Numbers at known places in some of a file's bytes. */
struct BinaryHeader
{
  std::string bytes;
  bool        isBigEndian = false;

  std::uint64_t
  Unsigned(std::size_t offset, std::size_t size) const
  {
    std::uint64_t number = 0;
    for (std::size_t n = 0; n < size; ++n)
    {
      number = number << 8U | static_cast<unsigned char>(bytes.at(offset + (isBigEndian ? n : size - 1 - n)));
    }
    return number;
  }

  float
  Float(std::size_t offset) const
  {
    const auto bits = static_cast<std::uint32_t>(Unsigned(offset, 4));
    float      number = 0;
    std::memcpy(&number, &bits, sizeof bits);
    return number;
  }
};
} // namespace clreg
