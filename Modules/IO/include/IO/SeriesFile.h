#pragma once

#include "IO/ImageFile.h"
#include "IO/Scratch.h"

#include <optional>

// A NIfTI series that is too large for memory goes through its format's reader and writer in pieces, each a small file.
namespace clreg
{
/** The most that images should take: CLREG_HOST_MEMORY_MB, or else a quarter of the machine's. */
std::size_t
HostMemoryForImages();

class SeriesReader
{
public:
  explicit SeriesReader(Image whole);

  /** Any pieces lie in a scratch folder in `parent`. */
  SeriesReader(const std::string & path, const std::filesystem::path & parent);

  /** Shares the pixels of the piece, of which the last is kept. */
  Image
  Volume(std::int64_t volume);

  Image        header; ///< Its `volumes` are all of them.
  std::int64_t volumesInPiece;

private:
  std::string            m_Path;
  std::optional<Scratch> m_Pieces;
  Image                  m_Piece;
  std::int64_t           m_PieceNumber = 0;
};

/** Writes a .nii.gz. */
class SeriesWriter
{
public:
  /** The time step and its unit are copied from `like`, if that is a NIfTI file. */
  SeriesWriter(std::filesystem::path path, std::int64_t volumes, std::string like, int threads);

  void
  Append(const Image & piece);

  void
  Finish();

private:
  std::filesystem::path m_Path;
  std::filesystem::path m_Plain;
  std::int64_t          m_Volumes;
  std::string           m_Like;
  int                   m_Threads;
};
} // namespace clreg
