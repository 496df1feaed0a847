#include "Deflate/GzipFile.h"

#include "Compute/Parallel.h"
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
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
} // namespace

void
GzipFile(const std::filesystem::path & source, const std::filesystem::path & target, int threads, bool isNoise)
{
  const std::size_t  bytes = std::filesystem::file_size(source);
  std::vector<Piece> pieces(bytes / PieceBytes + 1);
  const auto         count = static_cast<std::ptrdiff_t>(pieces.size());
  ParallelFor(threads, count, 1,
              [&](std::ptrdiff_t begin, std::ptrdiff_t end)
              {
                std::ifstream input(source, std::ios::binary);
                input.exceptions(std::ios::failbit | std::ios::badbit);
                input.seekg(begin * static_cast<std::streamoff>(PieceBytes));
                for (std::ptrdiff_t n = begin; n < end; ++n)
                {
                  std::string plain(std::min(PieceBytes, bytes - n * PieceBytes), 0);
                  input.read(plain.data(), static_cast<std::streamsize>(plain.size()));
                  pieces[n] = Deflate(std::move(plain), n + 1 == count, isNoise);
                }
              });

  // RFC 1952: the header, with no name or time, then the stream, its checksum and its length.
  std::ofstream output(target, std::ios::binary);
  output.exceptions(std::ios::failbit | std::ios::badbit);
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
  output.close();
}
} // namespace clreg
