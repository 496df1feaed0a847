#include "Deflate/GzipFile.h"

#include "Compute/Parallel.h"
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <functional>
#include <sstream>
#include <vector>

namespace clreg
{
namespace
{
constexpr std::size_t PieceBytes = std::size_t{ 1 } << 17U;

struct Piece
{
  std::string deflated;
  uLong       checksum = 0;
  std::size_t bytes = 0;
};

// A flush ends the piece on a byte boundary, so pieces can be joined.
Piece
Deflate(std::string plain, bool isLast, bool isNoise)
{
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, isNoise ? Z_RLE : Z_DEFAULT_STRATEGY) != Z_OK)
  {
    throw std::bad_alloc();
  }
  constexpr std::size_t flushBytes = 16;
  Piece                 piece{ std::string(deflateBound(&stream, plain.size()) + flushBytes, 0), 0, plain.size() };
  stream.next_in = reinterpret_cast<Bytef *>(plain.data());
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef *>(piece.deflated.data());
  stream.avail_out = static_cast<uInt>(piece.deflated.size());
  piece.checksum = crc32(0, stream.next_in, stream.avail_in);
  deflate(&stream, isLast ? Z_FINISH : Z_SYNC_FLUSH);
  piece.deflated.resize(stream.total_out);
  deflateEnd(&stream);
  return piece;
}

// `read` gets an offset and a count, on any thread.
void
WriteGzip(std::size_t                                                  bytes,
          const std::function<std::string(std::size_t, std::size_t)> & read,
          std::ostream &                                               output,
          int                                                          threads,
          bool                                                         isNoise)
{
  std::vector<Piece> pieces(bytes / PieceBytes + 1);
  const auto         count = static_cast<std::ptrdiff_t>(pieces.size());
  ParallelFor(threads, count, 1,
              OneByOne(
                [&](std::ptrdiff_t n) {
                  pieces[n] = Deflate(read(n * PieceBytes, std::min(PieceBytes, bytes - n * PieceBytes)),
                                      n + 1 == count, isNoise);
                }));

  // RFC 1952: the header, with no name or time, then the stream, its checksum and its length.
  output.write("\x1f\x8b\x08\0\0\0\0\0\x04\xff", 10);
  uLong checksum = 0;
  for (const Piece & piece : pieces)
  {
    output << piece.deflated;
    checksum = crc32_combine(checksum, piece.checksum, static_cast<z_off_t>(piece.bytes));
  }
  for (const std::uint64_t word : { std::uint64_t{ checksum }, std::uint64_t{ bytes } })
  {
    for (unsigned int shift = 0; shift < 32; shift += 8)
    {
      output.put(static_cast<char>(word >> shift));
    }
  }
}
} // namespace

void
GzipFile(const std::filesystem::path & source, const std::filesystem::path & target, int threads, bool isNoise)
{
  const auto read = [&](std::size_t offset, std::size_t count)
  {
    std::ifstream input(source, std::ios::binary);
    std::string   plain(count, 0);
    input.exceptions(std::ios::failbit | std::ios::badbit);
    input.seekg(static_cast<std::streamoff>(offset)).read(plain.data(), static_cast<std::streamsize>(count));
    return plain;
  };
  std::ofstream output(target, std::ios::binary);
  output.exceptions(std::ios::failbit | std::ios::badbit);
  WriteGzip(std::filesystem::file_size(source), read, output, threads, isNoise);
  output.close();
}

std::string
Gzipped(std::string_view bytes, int threads, bool isNoise)
{
  std::ostringstream output;
  WriteGzip(
    bytes.size(), [bytes](std::size_t offset, std::size_t count) { return std::string(bytes.substr(offset, count)); },
    output, threads, isNoise);
  return output.str();
}
} // namespace clreg
