#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

namespace clreg
{
/** Numbers at known places in some of a file's bytes. The host is little-endian. */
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

  template <typename TNumber>
  TNumber
  Get(std::size_t offset) const
  {
    const std::uint64_t bits = Unsigned(offset, sizeof(TNumber));
    TNumber             number{};
    std::memcpy(&number, &bits, sizeof number);
    return number;
  }

  template <typename TNumber>
  void
  Put(std::size_t offset, TNumber number)
  {
    std::array<char, sizeof number> stored{};
    std::memcpy(stored.data(), &number, sizeof number);
    if (isBigEndian)
    {
      std::reverse(stored.begin(), stored.end());
    }
    bytes.replace(offset, stored.size(), stored.data(), stored.size());
  }
};

template <typename TNumber>
std::string
BytesOfNumber(TNumber number, bool isBigEndian = false)
{
  BinaryHeader stored{ {}, isBigEndian };
  stored.Put(0, number);
  return stored.bytes;
}
} // namespace clreg
