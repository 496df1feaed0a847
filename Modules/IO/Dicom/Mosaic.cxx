#include "Dicom/Mosaic.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "Images/BinaryHeader.h"

#include <cmath>

namespace clreg
{
namespace
{
// An entry of Siemens' CSA header has a name of 64 bytes and five words. Each value has four words, and is padded to
// four bytes.
std::vector<double>
SiemensNumbers(const std::string & bytes, const std::string & name, std::size_t count)
{
  const BinaryHeader  header{ bytes };
  std::vector<double> numbers;
  const std::size_t   entry = bytes.find(name + '\0');
  for (std::size_t at = entry + 84; entry != std::string::npos && at + 16 <= bytes.size() && numbers.size() < count &&
                                    numbers.size() < header.Unsigned(entry + 76, 4);)
  {
    const std::size_t           length = header.Unsigned(at + 4, 4);
    const std::string           text = bytes.substr(at + 16, length);
    const std::optional<double> number = NumberIn(Trimmed(text.substr(0, text.find('\0'))));
    if (!number)
    {
      break;
    }
    numbers.push_back(*number);
    at += 16 + (length + 3) / 4 * 4;
  }
  return numbers;
}
} // namespace

// The header places the whole mosaic so that its middle is that of the first tile.
std::vector<DicomSlice>
MosaicTiles(const DicomSlice & whole)
{
  const DataSet &           data = whole.file->data;
  const std::string         siemens = data.Bytes({ 0x0029, 0x1010 });
  const std::vector<double> stated = SiemensNumbers(siemens, "NumberOfImagesInMosaic", 1);
  const std::vector<double> normal = SiemensNumbers(siemens, "SliceNormalVector", 3);
  const auto                count = static_cast<std::int64_t>(stated.empty() ? 0 : std::clamp(stated[0], 0.0, 65535.0));
  const auto                across = static_cast<std::int64_t>(std::ceil(std::sqrt(count)));
  const Index               size = whole.header.view.region.size;
  if (count < 1 || size[0] % across != 0 || size[1] % across != 0 || normal.size() < 3 || !whole.header.isPlaced ||
      data.Number(DCM_SpacingBetweenSlices, data.Number(DCM_SliceThickness)) == 0)
  {
    throw InputError("is a mosaic that does not say how many tiles it has, or where they lie, as after anonymising");
  }
  const AffineMap &       plane = whole.header.view.indexToWorld;
  const Index             tile{ size[0] / across, size[1] / across, 1 };
  const bool              isReversed = plane.Transposed()({ normal[0], normal[1], normal[2] })[2] < 0;
  std::vector<DicomSlice> slices(count, whole);
  for (std::int64_t n = 0; n < count; ++n)
  {
    slices[n].corner = { n % across * tile[0], n / across * tile[1], 0 };
    slices[n].header.view.region.size = tile;
    slices[n].header.view.indexToWorld = plane * AffineMap::Translation({ static_cast<double>(size[0] - tile[0]) / 2,
                                                                          static_cast<double>(size[1] - tile[1]) / 2,
                                                                          static_cast<double>(isReversed ? -n : n) });
  }
  return slices;
}
} // namespace clreg
