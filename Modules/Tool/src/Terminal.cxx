#include "Terminal.h"

#include "Streams.h"

#include <iostream>
#include <string>
#include <utility>

namespace clreg
{
void
ProgressBar::Show(double share)
{
  constexpr std::size_t width = 40;
  const auto            filled = static_cast<std::size_t>(share * width);
  const bool            wasShown = std::exchange(m_IsShown, share < 1 && isatty(ErrorStream) != 0);
  std::cerr << (m_IsShown ? "\r[" + std::string(filled, '#') + std::string(width - filled, ' ') + "] " +
                              std::to_string(static_cast<int>(100 * share)) + "%"
                : wasShown ? "\r\033[K"
                           : "");
}
} // namespace clreg
