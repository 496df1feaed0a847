#pragma once

#include <vector>

namespace clreg
{
struct Offer
{
  int    column;
  double cost;
};

/** Gives each row one of the columns on offer to it, or -1 at the cost `ofNone`, so that no column is taken twice and
 * the sum is least. No cost is negative. */
std::vector<int>
Assign(const std::vector<std::vector<Offer>> & ofRows, int columns, double ofNone);
} // namespace clreg
