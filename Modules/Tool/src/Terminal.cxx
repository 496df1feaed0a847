#include "Terminal.h"

#include "Streams.h"

#include <iostream>
#include <memory>
#include <string>
#include <utility>

namespace clreg
{
namespace
{
class Redirection
{
public:
  Redirection(int stream, std::FILE * target)
    : m_Stream(stream)
    , m_Original(dup(stream))
  {
    dup2(fileno(target), stream);
  }
  Redirection(const Redirection &) = delete;
  Redirection &
  operator=(const Redirection &) = delete;

  ~Redirection()
  {
    std::cout.flush();
    dup2(m_Original, m_Stream);
    close(m_Original);
    std::cerr.clear(); // A full disk may have refused what was held.
  }

private:
  int m_Stream;
  int m_Original;
};
} // namespace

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

void
WithMessagesHeld(const std::function<void()> & work)
{
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> held(std::tmpfile(), std::fclose);
  if (!held)
  {
    work();
    return;
  }
  {
    const Redirection output(OutputStream, held.get());
    const Redirection errors(ErrorStream, held.get());
    work();
  }
  std::fseek(held.get(), 0, SEEK_SET);
  for (int c = 0; (c = std::fgetc(held.get())) != EOF;)
  {
    std::cerr.put(static_cast<char>(c));
  }
}
} // namespace clreg
