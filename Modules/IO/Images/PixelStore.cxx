#include "Images/PixelStore.h"

#include "Compute/Text.h"
#include "Images/BinaryHeader.h"
#include "Images/Components.h"
#include <zlib.h>

#include <fstream>
#include <functional>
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

void
ReadInto(const PixelStore & store, char * pixels, std::string & footer)
{
  std::ifstream file = OpenAt(store, store.offset);
  if (store.encoding == Encoding::Deflated)
  {
    Inflate(store,
            [&](std::string_view piece, std::uintmax_t place)
            {
              CopyOverlap(piece, place, store.skipped, pixels, store.size);
              CopyOverlap(piece, place, store.skipped + store.size, footer.data(), footer.size());
            });
    return;
  }
  for (std::uintmax_t n = 0; store.encoding == Encoding::Text && file && n < store.size; ++n)
  {
    file >> reinterpret_cast<double *>(pixels)[n];
  }
  if (store.encoding == Encoding::Raw ? !file.read(pixels, static_cast<std::streamsize>(store.size)) : file.fail())
  {
    RefuseAsShort(store);
  }
  file.read(footer.data(), static_cast<std::streamsize>(footer.size()));
}
} // namespace

std::string
StartOf(const std::filesystem::path & path, unsigned int bytes)
{
  std::string start(bytes, 0);
  gzFile      file = gzopen(path.string().c_str(), "rb");
  gzread(file, start.data(), bytes);
  gzclose(file);
  return start;
}

bool
IsGzip(const std::filesystem::path & path, std::uintmax_t offset)
{
  std::ifstream file = OpenAt({ path }, offset);
  return file.get() == 0x1F && file.get() == 0x8B;
}

std::shared_ptr<std::FILE>
OpenedFile(const std::filesystem::path & path)
{
  std::FILE * file = std::fopen(path.string().c_str(), "rb");
  return { file != nullptr ? file : throw InputError("cannot be opened"), std::fclose };
}

Image
WithRoom(const Image & header)
try
{
  Image image = header.Blank(header.view.type, header.kind, header.view.components);
  image.meaning = header.meaning;
  return image;
}
catch (const std::bad_alloc &)
{
  throw InputError("is damaged or too large: it claims to be " + SizeText(header.view.region.size) +
                   ", which is more than the memory can hold");
}

void
CheckStore(const PixelStore & store)
{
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
      Inflate(store, [](std::string_view, std::uintmax_t) {});
    }
  }
}

Image
ReadStores(
  const std::vector<PixelStore> & stores, Image header, bool needsPixels, bool isBigEndian, std::string * footer)
{
  for (const PixelStore & store : stores)
  {
    std::error_code ignored;
    needsPixels || exists(store.file, ignored) ? CheckStore(store) : void();
    header.dataFiles.insert(header.dataFiles.end(), store.isDataFile ? 1 : 0, store.file);
  }
  if (!needsPixels)
  {
    return header;
  }
  const bool  isText = stores[0].encoding == Encoding::Text;
  const Image image = WithRoom(isText ? header.As(PixelType::Float64) : header);
  std::string unwanted;
  for (std::size_t n = 0; n < stores.size(); ++n)
  {
    ReadInto(stores[n], HostData<char>(image.pixels) + n * image.Bytes().size() / stores.size(),
             footer != nullptr ? *footer : unwanted);
  }
  SwapBytes(image.view.pixels, isBigEndian && !isText ? image.ValueCount() : 0, image.view.type);
  return image.As(header.view.type);
}
} // namespace clreg
