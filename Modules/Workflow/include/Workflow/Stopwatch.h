#ifndef clregStopwatch_h
#define clregStopwatch_h

#include <chrono>
#include <utility>

namespace clreg
{
class Stopwatch
{
public:
  double
  Lap()
  {
    const auto start = std::exchange(m_Start, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(m_Start - start).count();
  }

private:
  std::chrono::steady_clock::time_point m_Start = std::chrono::steady_clock::now();
};
} // namespace clreg

#endif
