#include "Images/PixelStore.h"

#include "Images/BinaryHeader.h"
#include "Images/Components.h"
#include "Images/Decode.h"
#include "Images/Gzip.h"
#include "clregErrors.h"
#include <zlib.h>

#include <fstream>
#include <iterator>
#include <memory>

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

// Hands `take` each piece with its place. A gzip file may be several streams, one after another.
void
Inflate(const PixelStore & store, const std::function<void(std::string_view, std::uintmax_t)> & take)
{
  constexpr int eitherWrapper = 32;
  z_stream      stream{};
  if (inflateInit2(&stream, MAX_WBITS + eitherWrapper) != Z_OK)
  {
    throw std::bad_alloc();
  }
  const std::shared_ptr<z_stream> closer(&stream, inflateEnd);
  std::ifstream                   file = OpenAt(store, store.offset);
  std::string                     input(ChunkBytes, 0);
  std::string                     output(ChunkBytes, 0);
  std::uintmax_t                  inflated = 0;
  for (int status = Z_OK; status != Z_STREAM_END || inflated < store.skipped + store.size;)
  {
    if (status == Z_STREAM_END)
    {
      inflateReset(&stream);
    }
    if (stream.avail_in == 0)
    {
      stream.next_in = reinterpret_cast<Bytef *>(input.data());
      stream.avail_in = static_cast<uInt>(file.read(input.data(), ChunkBytes).gcount());
    }
    stream.next_out = reinterpret_cast<Bytef *>(output.data());
    stream.avail_out = ChunkBytes;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR)
    {
      RefuseAsShort(store);
    }
    if (status != Z_OK && status != Z_STREAM_END)
    {
      Refuse(store, std::string("is damaged: ") + (stream.msg != nullptr ? stream.msg : zError(status)));
    }
    take({ output.data(), ChunkBytes - stream.avail_out }, inflated);
    inflated += ChunkBytes - stream.avail_out;
  }
}

// Copies what a piece of a stream has of the bytes from `first` on.
void
CopyOverlap(std::string_view piece, std::uintmax_t place, std::uintmax_t first, char * bytes, std::uintmax_t count)
{
  const std::uintmax_t from = std::max(place, first);
  const std::uintmax_t to = std::min(place + piece.size(), first + count);
  if (from < to)
  {
    piece.copy(bytes + (from - first), to - from, from - place);
  }
}
} // namespace

void
CheckStore(const PixelStore & store, bool needsPixels)
{
  if (!needsPixels && !std::filesystem::exists(store.file))
  {
    return;
  }
  if (!std::ifstream(store.file) || !std::filesystem::is_regular_file(store.file))
  {
    Refuse(store, "cannot be opened");
  }
  const std::uintmax_t length = std::filesystem::file_size(store.file);
  const std::uintmax_t held = length - std::min(length, store.offset);
  if (held * (store.encoding == Encoding::Deflated ? MostInflation : 1) < store.size)
  {
    RefuseAsShort(store);
  }
  if (store.encoding == Encoding::Deflated && IsGzip(store.file, store.offset))
  {
    constexpr std::uint32_t longestFooter = 1U << 16U;
    BinaryHeader            trailer{ std::string(4, 0) }; // gzip's last stream gives its length here.
    OpenAt(store, length - 4).read(trailer.bytes.data(), 4);
    if (trailer.Get<std::uint32_t>(0) - static_cast<std::uint32_t>(store.skipped + store.size) > longestFooter)
    {
      CheckContents(store);
    }
  }
}

void
CheckContents(const PixelStore & store)
{
  std::ifstream file = OpenAt(store, store.offset);
  if (store.encoding == Encoding::Deflated)
  {
    Inflate(store, [](std::string_view, std::uintmax_t) {});
  }
  else if (store.encoding == Encoding::Text &&
           static_cast<std::uintmax_t>(std::distance(std::istream_iterator<double>(file), {})) < store.size)
  {
    RefuseAsShort(store);
  }
}

Image
ReadStore(const PixelStore & store, const Image & header, bool isBigEndian, std::string * footer)
{
  Image             image = WithRoom(header);
  char *            pixels = HostData<char>(image.pixels);
  char *            next = footer != nullptr ? footer->data() : nullptr;
  const std::size_t nextBytes = footer != nullptr ? footer->size() : 0;
  if (store.encoding == Encoding::Deflated)
  {
    Inflate(store,
            [&](std::string_view piece, std::uintmax_t place)
            {
              CopyOverlap(piece, place, store.skipped, pixels, store.size);
              CopyOverlap(piece, place, store.skipped + store.size, next, nextBytes);
            });
  }
  else
  {
    std::ifstream file = OpenAt(store, store.offset);
    if (!file.read(pixels, static_cast<std::streamsize>(store.size)))
    {
      RefuseAsShort(store);
    }
    file.read(next, static_cast<std::streamsize>(nextBytes));
  }
  SwapBytes(pixels, isBigEndian ? image.ValueCount() : 0, image.view.type);
  return image;
}
} // namespace clreg
