#include "Passes.h"

#include <map>

namespace clreg
{
namespace
{
class Planner
{
public:
  Planner(const Element & element, const Region & output)
    : m_Element(element)
    , m_Output(output)
  {
    m_Plan.padded = element.RegionUnder(output);
    const Index & size = m_Plan.padded.size;
    m_Strides = { 1, size[0], size[0] * size[1] };
  }

  // A box grows along one axis after another, fourfold in each pass.
  Passes
  OfBox()
  {
    const Index lengths = m_Element.Bounds().size;
    Index       size = m_Plan.padded.size;
    int         slot = 0;
    for (int axis = 2; axis >= 0; --axis)
    {
      for (std::int64_t covered = 1; covered < lengths[axis]; covered *= 4)
      {
        const std::int64_t length = std::min(4 * covered, lengths[axis]);
        Cover(slot, 0, axis, length, covered);
        size[axis] -= length - covered;
        slot = 1 - slot;
        EndPass(slot, size);
      }
    }
    m_Plan.slots = m_Plan.passes.size() > 1 ? 2 : 1;
    return m_Plan;
  }

  // Any run is covered by two stretches of a power of two, so a slot holds the best of each such stretch.
  Passes
  OfRuns()
  {
    std::map<std::int64_t, int> slotOfStretch{ { 1, 0 } };
    for (const Element::Run & run : m_Element.Runs())
    {
      slotOfStretch.emplace(StretchFor(run), 0);
    }
    for (auto shorter = slotOfStretch.begin(), longer = std::next(shorter); longer != slotOfStretch.end();
         shorter = longer++)
    {
      longer = slotOfStretch.emplace(std::min(longer->first, 8 * shorter->first), 0).first;
      longer->second = m_Plan.slots++;
      Index size = m_Plan.padded.size;
      size[0] -= longer->first - 1;
      Cover(shorter->second, 0, 0, longer->first, shorter->first);
      EndPass(longer->second, size);
    }
    const Index corner = m_Element.Bounds().start;
    for (const Element::Run & run : m_Element.Runs())
    {
      const std::int64_t offset = run.start[0] - corner[0] + (run.start[1] - corner[1]) * m_Strides[1] +
                                  (run.start[2] - corner[2]) * m_Strides[2];
      Cover(slotOfStretch.at(StretchFor(run)), offset, 0, run.length, StretchFor(run));
    }
    EndPass(0, m_Output.size);
    return m_Plan;
  }

private:
  static std::int64_t
  StretchFor(const Element::Run & run)
  {
    std::int64_t stretch = 1;
    while (run.length > 3 && 2 * stretch <= run.length)
    {
      stretch *= 2;
    }
    return stretch;
  }

  void
  Cover(int slot, std::int64_t offset, int axis, std::int64_t length, std::int64_t stretch)
  {
    for (std::int64_t start = 0; start < length; start += stretch)
    {
      m_Plan.taps.push_back(slot * static_cast<std::int64_t>(m_Plan.padded.Count()) + offset +
                            std::min(start, length - stretch) * m_Strides[axis]);
    }
  }

  void
  EndPass(int slot, const Index & size)
  {
    m_Plan.passes.push_back(
      { m_Plan.passes.empty() ? 0 : m_Plan.passes.back().endTap, static_cast<int>(m_Plan.taps.size()), slot, size });
  }

  const Element & m_Element;
  Region          m_Output;
  Index           m_Strides{};
  Passes          m_Plan;
};
} // namespace

Passes
PassesOf(const Element & element, const Region & output)
{
  constexpr std::size_t fewTaps = 9;
  Planner               planner(element, output);
  return element.IsBox() && element.Bounds().Count() > fewTaps ? planner.OfBox() : planner.OfRuns();
}
} // namespace clreg
