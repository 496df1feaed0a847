#include "Group/Assignment.h"

#include <cmath>
#include <queue>

namespace clreg
{
// Shortest augmenting paths (Jonker and Volgenant 1987). Each row has a column of its own that stands for none, so a
// search ends near where it began.
std::vector<int>
Assign(const std::vector<std::vector<Offer>> & ofRows, int columns, double ofNone)
{
  struct Column
  {
    int    row = -1;
    double cost = 0; // Of its row's offer.
    double price = 0;
    double distance = HUGE_VAL;
    int    rowBefore = -1;
    double costBefore = 0;
    bool   isSettled = false;
  };
  const auto          rows = static_cast<int>(ofRows.size());
  std::vector<Column> all(columns + rows);
  std::vector<int>    columnOf(rows, -1);
  for (int first = 0; first < rows; ++first)
  {
    if (ofRows[first].empty())
    {
      continue;
    }
    using Entry = std::pair<double, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    std::vector<int>                                               touched;
    const auto consider = [&](int row, const Offer & offer, double base)
    {
      Column & column = all[offer.column];
      if (const double distance = base + offer.cost + column.price; !column.isSettled && distance < column.distance)
      {
        touched.insert(touched.end(), column.rowBefore < 0 ? 1 : 0, offer.column);
        column.distance = distance;
        column.rowBefore = row;
        column.costBefore = offer.cost;
        queue.emplace(distance, offer.column);
      }
    };
    int    end = -1;
    double base = 0;
    for (int row = first; row >= 0; row = all[end].row)
    {
      consider(row, { columns + row, ofNone }, base);
      for (const Offer & offer : ofRows[row])
      {
        consider(row, offer, base);
      }
      while (all[queue.top().second].isSettled)
      {
        queue.pop();
      }
      end = queue.top().second;
      all[end].isSettled = true;
      base = all[end].distance - all[end].cost - all[end].price;
    }
    const double length = all[end].distance;
    for (int next = end; next >= 0;)
    {
      Column & column = all[next];
      column.row = column.rowBefore;
      column.cost = column.costBefore;
      std::swap(next, columnOf[column.row]);
    }
    for (const int n : touched)
    {
      all[n] = { all[n].row, all[n].cost, all[n].price + (all[n].isSettled ? length - all[n].distance : 0) };
    }
  }
  for (int & column : columnOf)
  {
    column = column < columns ? column : -1;
  }
  return columnOf;
}
} // namespace clreg
