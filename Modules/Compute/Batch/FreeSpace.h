#pragma once

#include <algorithm>
#include <map>
#include <optional>

namespace clreg
{
/** The gaps in a range of bytes. */
class FreeSpace
{
public:
  /** The offset of the first gap that has room. */
  std::optional<std::size_t>
  Take(std::size_t bytes)
  {
    const auto gap =
      std::find_if(m_Gaps.begin(), m_Gaps.end(), [bytes](const auto & one) { return one.first - one.second >= bytes; });
    if (gap == m_Gaps.end())
    {
      return {};
    }
    const std::size_t first = gap->second;
    gap->second += bytes;
    if (gap->second == gap->first)
    {
      m_Gaps.erase(gap);
    }
    return first;
  }

  void
  Add(std::size_t first, std::size_t end)
  {
    if (const auto before = m_Gaps.find(first); before != m_Gaps.end())
    {
      first = before->second;
      m_Gaps.erase(before);
    }
    const auto after = m_Gaps.upper_bound(end);
    (after != m_Gaps.end() && after->second == end ? after->second : m_Gaps[end]) = first;
  }

private:
  std::map<std::size_t, std::size_t> m_Gaps; // From the end of each to its start.
};
} // namespace clreg
