#include "Images/PixelStore.h"

#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/Gzip.h"
#include "clregErrors.h"
#include <zlib.h>

#include <fstream>
#include <iterator>
#include <memory>
#include <utility>

namespace clreg
{
namespace
{
constexpr std::uintmax_t MostInflation = 1032; // Deflate codes at best 258 bytes in two bits.
constexpr std::size_t    ChunkBytes = std::size_t{ 1 } << 18U;

[[noreturn]] void
Refuse(const PixelStore & store, const std::string & cause)
{
  throw InputError((store.isDataFile ? "its data file " + store.file.string() + " " : "") + cause);
}

[[noreturn]] void
RefuseAsShort(const PixelStore & store)
{
  Refuse(store, "is cut short: it holds less than the " + std::to_string(store.size) +
                  (store.encoding == Encoding::Text ? " values" : " bytes of pixels") + " that the header claims");
}

std::ifstream
OpenAt(const PixelStore & store, std::uintmax_t offset)
{
  std::ifstream file(store.file, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  return file;
}

/** Counts bytes as they come, and the floats among them whose exponent has every bit set. */
class Tally
{
public:
  explicit Tally(const PixelStore & store)
    : m_Store(store)
  {
  }

  // Chunks are whole but for the last, and floats start at a multiple of their size, so none is split.
  void
  Add(const char * chunk, std::size_t count)
  {
    const std::size_t    step = m_Store.floatBytes;
    const std::size_t    high = m_Store.isBigEndian ? 0 : step - 1;
    const std::size_t    next = m_Store.isBigEndian ? 1 : step - 2;
    const int            nextBits = step == 4 ? 0x80 : 0xF0;
    const std::uintmax_t end = std::min(bytes + count, m_Store.skipped + m_Store.size);
    for (std::uintmax_t at = std::max(bytes, m_Store.skipped); step > 0 && at + step <= end; at += step)
    {
      const char * value = chunk + (at - bytes);
      notFinite += (value[high] & 0x7F) == 0x7F && (value[next] & nextBits) == nextBits ? 1 : 0;
    }
    bytes += count;
  }

  std::uintmax_t bytes = 0;
  std::uintmax_t notFinite = 0;

private:
  const PixelStore & m_Store;
};

// A gzip file may be several streams, one after another.
void
Inflate(const PixelStore & store, std::istream & file, Tally & tally)
{
  constexpr int eitherWrapper = 32;
  z_stream      stream{};
  if (inflateInit2(&stream, MAX_WBITS + eitherWrapper) != Z_OK)
  {
    throw std::bad_alloc();
  }
  const std::shared_ptr<z_stream> closer(&stream, inflateEnd);
  std::string                     input(ChunkBytes, 0);
  std::string                     output(ChunkBytes, 0);
  std::size_t                     filled = 0;
  for (bool isDone = false; !isDone;)
  {
    if (stream.avail_in == 0)
    {
      stream.next_in = reinterpret_cast<Bytef *>(input.data());
      stream.avail_in = static_cast<uInt>(file.read(input.data(), ChunkBytes).gcount());
    }
    stream.next_out = reinterpret_cast<Bytef *>(&output[filled]);
    stream.avail_out = static_cast<uInt>(ChunkBytes - filled);
    const int status = inflate(&stream, Z_NO_FLUSH);
    filled = ChunkBytes - stream.avail_out;
    if (status == Z_BUF_ERROR)
    {
      RefuseAsShort(store);
    }
    if (status != Z_OK && status != Z_STREAM_END)
    {
      Refuse(store, std::string("is damaged: ") + (stream.msg != nullptr ? stream.msg : zError(status)));
    }
    isDone = status == Z_STREAM_END && tally.bytes + filled >= store.skipped + store.size;
    if (isDone || filled == ChunkBytes)
    {
      tally.Add(output.data(), std::exchange(filled, 0));
    }
    if (status == Z_STREAM_END)
    {
      inflateReset(&stream);
    }
  }
}
} // namespace

bool
CheckLength(const PixelStore & store)
{
  CheckReadable(store.file.string());
  const std::uintmax_t length = std::filesystem::file_size(store.file);
  const std::uintmax_t held = length - std::min(length, store.offset);
  if (held * (store.encoding == Encoding::Deflated ? MostInflation : 1) < store.size)
  {
    RefuseAsShort(store);
  }
  if (store.encoding != Encoding::Deflated || !IsGzip(store.file, store.offset))
  {
    return true;
  }
  BinaryHeader trailer{ std::string(4, 0) }; // gzip's last stream gives its length here.
  OpenAt(store, length - 4).read(trailer.bytes.data(), 4);
  return trailer.Unsigned(0, 4) == static_cast<std::uint32_t>(store.skipped + store.size);
}

std::uintmax_t
CheckContents(const PixelStore & store)
{
  std::ifstream file = OpenAt(store, store.offset);
  Tally         tally(store);
  if (store.encoding == Encoding::Deflated)
  {
    Inflate(store, file, tally);
  }
  else if (store.encoding == Encoding::Text &&
           static_cast<std::uintmax_t>(std::distance(std::istream_iterator<double>(file), {})) < store.size)
  {
    RefuseAsShort(store);
  }
  else if (store.floatBytes > 0)
  {
    for (std::string chunk(ChunkBytes, 0); file.read(chunk.data(), ChunkBytes).gcount() > 0;)
    {
      tally.Add(chunk.data(), file.gcount());
    }
  }
  return tally.notFinite;
}

std::string
CheckContents(const Claim & claim, bool hasVectors)
{
  std::uintmax_t notFinite = 0;
  for (const PixelStore & store : StoresOf(claim))
  {
    CheckLength(store);
    notFinite += CheckContents(store);
  }
  if (notFinite > 0 && (hasVectors || notFinite == claim.values))
  {
    throw InputError(hasVectors ? "has vectors that are not finite" : "has no finite pixel");
  }
  return notFinite > 0 ? std::to_string(notFinite) + " pixels are NaN or infinite, and were read as 0" : "";
}
} // namespace clreg
