#include "Structures/Combinations.h"

#include "Structures/Runs.h"

#include <map>

namespace clreg
{
Combinations::Combinations(const Structures & structures)
  : m_IndexToWorld(structures.indexToWorld)
{
  std::vector<const Runs *> all(structures.all.size());
  std::transform(structures.all.begin(), structures.all.end(), all.begin(),
                 [](const Structure & one) { return &one.runs; });
  const Region box = BoxAround(all, structures.size);
  m_Box = box.Count() > 0 ? box : Region();
  m_Numbers.resize(m_Box.Count());
  for (std::size_t place = 0; place < all.size(); ++place)
  {
    std::map<std::uint32_t, std::uint32_t> withThis;
    for (const VoxelRun & run : *all[place])
    {
      auto       first = m_Numbers.begin() + OffsetInBox(run.first, structures.size, m_Box);
      const auto end = first + (run.end - run.first);
      while (first != end)
      {
        const std::uint32_t before = *first;
        const auto [entry, isNew] = withThis.emplace(before, members.size());
        if (isNew)
        {
          members.push_back(members[before]);
          members.back().push_back(place);
        }
        const auto next = std::find_if(first, end, [before](std::uint32_t number) { return number != before; });
        std::fill(first, next, entry->second);
        first = next;
      }
    }
  }
}

ImageView
Combinations::View() const
{
  const ImageView inGrid{ m_Numbers.data(), PixelType::UInt32, m_Box, m_IndexToWorld };
  return { inGrid.pixels, inGrid.type, { {}, m_Box.size }, inGrid.BufferToWorld() };
}
} // namespace clreg
