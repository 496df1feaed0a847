#include "Dicom/TimePoints.h"

#include "IO/NumberTable.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace clreg
{
namespace
{
std::array<double, 3>
RankOf(const DicomFile & file)
{
  const auto rank = [&](int n) { return NumberIn(file.facts.ranks[n]).value_or(0); };
  return { rank(0), rank(1), rank(2) };
}

// From HHMMSS.FFFFFF.
double
SecondsOf(const DicomFile & file)
{
  const double time = NumberIn(file.facts.acquisitionTime).value_or(0);
  return 3600 * std::floor(time / 1e4) + 60 * std::fmod(std::floor(time / 100), 100) + std::fmod(time, 100);
}
} // namespace

TimePoints
TimePointsOf(const std::vector<DicomFile> & files)
{
  std::map<std::string, std::vector<DicomFile>> byPosition;
  for (const DicomFile & file : files)
  {
    if (file.facts.position.empty() || file.facts.echo != files[0].facts.echo ||
        file.facts.imageType != files[0].facts.imageType || file.facts.imageType.find("MOSAIC") != std::string::npos)
    {
      return { { files } };
    }
    byPosition[file.facts.position].push_back(file);
  }
  TimePoints times{ std::vector<std::vector<DicomFile>>(byPosition.begin()->second.size()) };
  for (auto & [position, slices] : byPosition)
  {
    std::sort(slices.begin(), slices.end(), [](const auto & a, const auto & b) { return RankOf(a) < RankOf(b); });
    const auto isTie = [](const auto & a, const auto & b) { return RankOf(a) == RankOf(b); };
    if (slices.size() != times.volumes.size() ||
        std::adjacent_find(slices.begin(), slices.end(), isTie) != slices.end())
    {
      return { { files } };
    }
    for (std::size_t n = 0; n < slices.size(); ++n)
    {
      times.volumes[n].push_back(slices[n]);
    }
  }
  const double span = SecondsOf(times.volumes.back()[0]) - SecondsOf(times.volumes[0][0]);
  const double repetition = NumberIn(files[0].facts.repetitionTime).value_or(0) / 1000;
  times.step = span > 0 ? span / static_cast<double>(times.volumes.size() - 1) : repetition > 0 ? repetition : 1;
  return times;
}
} // namespace clreg
