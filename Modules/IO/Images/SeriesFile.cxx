#include "IO/SeriesFile.h"

#include "Compute/System.h"
#include "Compute/Text.h"
#include "Deflate/GzipFile.h"
#include "IO/NumberTable.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Nifti/NiftiHeader.h"

#include <fstream>
#include <zlib.h>

namespace clreg
{
namespace
{
// Of a single NIfTI file with a fourth axis and no fifth.
std::optional<NiftiHeader>
SeriesHeaderOf(const std::string & path)
{
  if (!HasNiftiExtension(path) || HasDataFile(path) || !std::filesystem::is_regular_file(path))
  {
    return {};
  }
  const NiftiHeader header = Naming(path, [&] { return ReadNiftiHeader(path); });
  return header.dim[0] == 4 ? std::optional(header) : std::nullopt;
}

std::filesystem::path
PiecePath(const Scratch & folder, std::int64_t piece)
{
  return folder.path / (std::to_string(piece) + ".nii");
}

void
Split(const std::string & path,
      NiftiHeader         header,
      std::size_t         volumeBytes,
      std::int64_t        volumesInPiece,
      const Scratch &     folder)
{
  const std::shared_ptr<gzFile_s> file(gzopen(path.c_str(), "rb"), gzclose);
  const std::int64_t              volumes = header.dim[4];
  gzseek(file.get(), static_cast<z_off_t>(header.voxOffset), SEEK_SET);
  for (std::int64_t first = 0; first < volumes; first += volumesInPiece)
  {
    const std::int64_t count = std::min(volumesInPiece, volumes - first);
    header.dim[4] = count;
    std::string       bytes = header.Encoded();
    const std::size_t start = bytes.size();
    bytes.resize(start + count * volumeBytes);
    char       beyond = 0; // Reading on makes zlib test the checksum.
    const bool isWhole = gzfread(&bytes[start], count * volumeBytes, 1, file.get()) == 1;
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
    return PhysicalMemoryBytes() / 4;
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
  const std::optional<NiftiHeader> nifti = SeriesHeaderOf(path);
  const std::int64_t               volumes = nifti ? nifti->dim[4] : 1;
  if (nifti)
  {
    // A piece is held as stored, as rescaled, and as corrected, at up to four bytes a voxel.
    const std::size_t voxels = ReadImageHeader(path).view.region.Count();
    volumesInPiece = static_cast<std::int64_t>(std::max<std::size_t>(HostMemoryForImages() / (12 * voxels), 1));
    if (volumesInPiece < volumes)
    {
      Split(path, *nifti, voxels * std::clamp(nifti->bitpix / 8, 1, 16), volumesInPiece, m_Pieces.emplace(parent));
    }
  }
  header = m_Piece =
    ReadSeries(m_Pieces ? PiecePath(*m_Pieces, 0).string() : path, m_Pieces ? Channels::KeepAll : Channels::Keep);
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
    m_Piece =
      Naming(m_Path, [&, file = PiecePath(*m_Pieces, piece)] { return ReadSeries(file.string(), Channels::KeepAll); });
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
  AppendBytes(m_Plain, piece.Bytes());
}

void
SeriesWriter::Finish()
{
  NiftiHeader header = ReadNiftiHeader(m_Plain);
  if (header.version == 1 && m_Volumes > 32767)
  {
    throw InputError("a corrected series can have at most 32767 volumes");
  }
  header.dim[0] = 4;
  header.dim[4] = m_Volumes;
  if (const std::optional<NiftiHeader> like = SeriesHeaderOf(m_Like))
  {
    header.pixdim[4] = like->pixdim[4];
    header.toffset = like->toffset;
    header.xyztUnits = (header.xyztUnits & NiftiSpaceUnits) | (like->xyztUnits & NiftiTimeUnits);
  }
  WatchingTheDisk(
    [&]
    {
      std::fstream(m_Plain, std::ios::binary | std::ios::in | std::ios::out) << header.Encoded();
      GzipFile(m_Plain, m_Path, m_Threads);
    });
  std::filesystem::remove(m_Plain);
}
} // namespace clreg
