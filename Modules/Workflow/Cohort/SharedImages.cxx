#include "Cohort/SharedImages.h"

#include <utility>

namespace clreg
{
namespace
{
// Where every image meets every other, keeping all could take more memory than there is.
constexpr std::size_t MostKeptBytes = std::size_t{ 4 } << 30U;
} // namespace

SharedImages::SharedImages(const std::vector<CohortPair> & pairs)
{
  for (const CohortPair & pair : pairs)
  {
    for (const std::string & path : pair.options.ImagePaths())
    {
      ++m_Entries[path].users;
    }
  }
}

Image
SharedImages::Read(const std::string & path)
{
  std::unique_lock lock(m_Mutex);
  Entry &          entry = m_Entries.at(path);
  if (!entry.image.valid())
  {
    entry.image = std::async(std::launch::deferred, ReadImage, path, Channels::ToFitted);
  }
  const std::shared_future<Image> reading = entry.image;
  lock.unlock();
  Image image = reading.get();
  lock.lock();
  m_KeptBytes += image.view.Bytes() - std::exchange(entry.keptBytes, image.view.Bytes());
  return image;
}

void
SharedImages::Release(const CohortPair & pair)
{
  const std::scoped_lock lock(m_Mutex);
  for (const std::string & path : pair.options.ImagePaths())
  {
    Entry & entry = m_Entries.at(path);
    if (--entry.users == 0 || (m_KeptBytes > MostKeptBytes))
    {
      entry.image = {};
      m_KeptBytes -= std::exchange(entry.keptBytes, 0);
    }
  }
}
} // namespace clreg
