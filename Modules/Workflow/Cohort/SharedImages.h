#pragma once

#include "IO/ImageFile.h"
#include "Workflow/Manifest.h"

#include <future>
#include <map>
#include <mutex>

namespace clreg
{
/** Reads each of a cohort's images once, and keeps it until the last pair that names it is done. For any thread. */
class SharedImages
{
public:
  explicit SharedImages(const std::vector<CohortPair> & pairs);

  Image
  Read(const std::string & path);

  void
  Release(const CohortPair & pair);

private:
  struct Entry
  {
    std::size_t               users = 0;
    std::shared_future<Image> image;
    std::size_t               keptBytes = 0;
  };

  std::mutex                   m_Mutex;
  std::map<std::string, Entry> m_Entries;
  std::size_t                  m_KeptBytes = 0;
};
} // namespace clreg
