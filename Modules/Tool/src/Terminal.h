#pragma once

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
} // namespace clreg
