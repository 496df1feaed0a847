#pragma once

#include <cstdio>
#include <functional>

namespace clreg
{
/** Draws on stderr if that is a terminal, and wipes itself at the end. */
class ProgressBar
{
public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &
  operator=(const ProgressBar &) = delete;
  ~ProgressBar() { Show(1); }

  void
  Show(double share);

private:
  bool m_IsShown = false;
};

/** ITK's file libraries print their own complaints. This holds back what `work` prints, and drops it if `work` throws,
 * so that an error stays one line. */
void
WithMessagesHeld(const std::function<void()> & work);
} // namespace clreg
