#include "IO/SeriesFile.h"

#include "Compute/Text.h"
#include "Deflate/GzipFile.h"
#include "IO/NumberTable.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/Gzip.h"

#include <fstream>
#include <unistd.h>
#include <zlib.h>

namespace clreg
{
namespace
{
// Places in a NIfTI-1 header.
constexpr std::size_t RankAt = 40;
constexpr std::size_t VolumesAt = 48;
constexpr std::size_t BitsAt = 72;
constexpr std::size_t TimeStepAt = 92;
constexpr std::size_t PixelsAt = 108;
constexpr std::size_t UnitsAt = 123;
constexpr std::size_t FirstTimeAt = 136;
constexpr std::size_t PlainHeaderBytes = 352;

// Of a NIfTI-1 file with a fourth axis and no fifth.
std::optional<BinaryHeader>
SeriesHeaderOf(const std::string & path)
{
  if (ExtensionOf(path).rfind(".nii", 0) != 0 || !std::filesystem::is_regular_file(path))
  {
    return {};
  }
  BinaryHeader header{ StartOf(path, PlainHeaderBytes) };
  header.isBigEndian = header.Unsigned(RankAt, 2) > 7;
  return header.bytes.substr(344, 3) == "n+1" && header.Unsigned(RankAt, 2) == 4 ? std::optional(header) : std::nullopt;
}

void
Put(BinaryHeader & header, std::size_t offset, std::size_t size, std::uint64_t number)
{
  for (std::size_t n = 0; n < size; ++n)
  {
    header.bytes.at(offset + (header.isBigEndian ? size - 1 - n : n)) = static_cast<char>(number >> (8 * n));
  }
}

std::filesystem::path
PiecePath(const Scratch & folder, std::int64_t piece)
{
  return folder.path / (std::to_string(piece) + ".nii");
}

void
Split(const std::string & path,
      BinaryHeader        header,
      std::size_t         volumeBytes,
      std::int64_t        volumesInPiece,
      const Scratch &     folder)
{
  constexpr std::uint64_t         plainOffset = 0x43B00000; // The float 352.
  const std::shared_ptr<gzFile_s> file(gzopen(path.c_str(), "rb"), gzclose);
  const auto                      volumes = static_cast<std::int64_t>(header.Unsigned(VolumesAt, 2));
  gzseek(file.get(), static_cast<z_off_t>(std::fmin(std::fmax(header.Float(PixelsAt), 348), 1e12)), SEEK_SET);
  Put(header, PixelsAt, 4, plainOffset);
  Put(header, PlainHeaderBytes - 4, 4, 0); // No extensions.
  for (std::int64_t first = 0; first < volumes; first += volumesInPiece)
  {
    const std::int64_t count = std::min(volumesInPiece, volumes - first);
    Put(header, VolumesAt, 2, count);
    std::string bytes = header.bytes;
    bytes.resize(PlainHeaderBytes + count * volumeBytes);
    char       beyond = 0; // Reading on makes zlib test the checksum.
    const bool isWhole = gzfread(&bytes[PlainHeaderBytes], count * volumeBytes, 1, file.get()) == 1;
    if (!isWhole || (first + count == volumes && gzread(file.get(), &beyond, 1) < 0))
    {
      throw InputError(path + ": is cut short or damaged");
    }
    WriteText(PiecePath(folder, first / volumesInPiece), bytes);
  }
}
} // namespace

std::size_t
HostMemoryForImages()
{
  const std::string given = Environment("CLREG_HOST_MEMORY_MB");
  if (given.empty())
  {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE));
  }
  const double megabytes = NumberIn(given).value_or(0);
  return megabytes > 0 ? static_cast<std::size_t>(std::min(megabytes, 1e9) * 0x1p20)
                       : throw InputError("CLREG_HOST_MEMORY_MB must be a number above 0");
}

SeriesReader::SeriesReader(Image whole)
  : header(whole)
  , volumesInPiece(whole.volumes)
  , m_Piece(std::move(whole))
{
}

SeriesReader::SeriesReader(const std::string & path, const std::filesystem::path & parent)
  : volumesInPiece(std::numeric_limits<std::int64_t>::max())
  , m_Path(path)
{
  const std::optional<BinaryHeader> nifti = SeriesHeaderOf(path);
  const auto                        volumes = static_cast<std::int64_t>(nifti ? nifti->Unsigned(VolumesAt, 2) : 1);
  if (nifti)
  {
    // A piece is held as read, as the format's library has it, and as corrected, at up to four bytes a voxel.
    const std::size_t voxels = ReadImageHeader(path).view.region.Count();
    volumesInPiece = static_cast<std::int64_t>(std::max<std::size_t>(HostMemoryForImages() / (12 * voxels), 1));
    if (volumesInPiece < volumes)
    {
      Split(path, *nifti, voxels * nifti->Unsigned(BitsAt, 2) / 8, volumesInPiece, m_Pieces.emplace(parent));
    }
  }
  header = m_Piece = ReadSeries(m_Pieces ? PiecePath(*m_Pieces, 0).string() : path, Channels::ToLuminance);
  volumesInPiece = m_Piece.volumes;
  if (m_Pieces)
  {
    header.volumes = volumes;
    header.pixels = {};
  }
}

Image
SeriesReader::Volume(std::int64_t volume)
{
  if (const std::int64_t piece = volume / volumesInPiece; piece != m_PieceNumber && m_Pieces)
  {
    m_Piece = {};
    m_Piece = Naming(m_Path, [&, file = PiecePath(*m_Pieces, piece)]
                     { return ReadSeries(file.string(), Channels::ToLuminance); });
    m_PieceNumber = piece;
  }
  Image one = m_Piece;
  one.view = m_Piece.ViewOf(volume % volumesInPiece);
  one.pixels = Buffer(m_Piece.pixels, one.view.pixels);
  one.volumes = 1;
  return one;
}

SeriesWriter::SeriesWriter(std::filesystem::path path, std::int64_t volumes, std::string like, int threads)
  : m_Path(std::move(path))
  , m_Plain(m_Path.parent_path() / m_Path.stem())
  , m_Volumes(volumes)
  , m_Like(std::move(like))
  , m_Threads(threads)
{
}

void
SeriesWriter::Append(const Image & piece)
{
  if (!std::filesystem::exists(m_Plain))
  {
    WriteImage(piece, m_Plain, m_Threads);
    return;
  }
  const auto bytes = static_cast<std::streamsize>(piece.view.Bytes() * piece.volumes);
  WatchingTheDisk(
    [&] { std::ofstream(m_Plain, std::ios::binary | std::ios::app).write(HostData<char>(piece.pixels), bytes); });
}

void
SeriesWriter::Finish()
{
  constexpr std::uint64_t timeUnits = 0x38;
  BinaryHeader            header{ StartOf(m_Plain, PlainHeaderBytes) };
  header.isBigEndian = header.Unsigned(RankAt, 2) > 7;
  Put(header, RankAt, 2, 4);
  Put(header, VolumesAt, 2, m_Volumes);
  if (const std::optional<BinaryHeader> like = SeriesHeaderOf(m_Like))
  {
    Put(header, TimeStepAt, 4, like->Unsigned(TimeStepAt, 4));
    Put(header, FirstTimeAt, 4, like->Unsigned(FirstTimeAt, 4));
    Put(header, UnitsAt, 1, (header.Unsigned(UnitsAt, 1) & ~timeUnits) | (like->Unsigned(UnitsAt, 1) & timeUnits));
  }
  WatchingTheDisk(
    [&]
    {
      std::fstream(m_Plain, std::ios::binary | std::ios::in | std::ios::out) << header.bytes;
      GzipFile(m_Plain, m_Path, m_Threads);
    });
  std::filesystem::remove(m_Plain);
}
} // namespace clreg
