#pragma once

#include "clregStructures.h"

namespace clreg
{
/** Structures as one label map, however they overlap: each combination of them that occurs has a number. */
struct Combinations
{
  explicit Combinations(const Structures & structures);

  /** Of the box around the structures. */
  ImageView
  View() const;

  std::vector<std::vector<std::size_t>> members{ 1 }; ///< Of each number, as places among the structures. 0 has none.

private:
  Region                     m_Box;
  AffineMap                  m_IndexToWorld;
  std::vector<std::uint32_t> m_Numbers;
};
} // namespace clreg
