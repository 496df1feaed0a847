#include "Signals.h"

#include "Compute/Text.h"
#include "IO/Reading.h"
#include "IO/Scratch.h"
#include "Streams.h"

#include <atomic>
#include <csignal>
#include <thread>

namespace clreg
{
namespace
{
void
EndBy(int signal)
{
  std::signal(signal, SIG_DFL);
#ifndef _WIN32
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
#endif
  std::raise(signal);
}

#ifndef _WIN32
char * const *                        Resuming = nullptr;
std::atomic<const std::string_view *> Culprit = nullptr;

// A handler may do next to nothing, so the thread that hears requests takes over. The alarm ends the process if that
// thread needs a lock which this one holds.
[[noreturn]] void
AskForRestart(const std::string_view & path)
{
  constexpr unsigned int patientSeconds = 20;
  // A second request or alarm would outlive the restart, and end the new process.
  if (const std::string_view * none = nullptr; Culprit.compare_exchange_strong(none, &path))
  {
    alarm(patientSeconds);
    kill(getpid(), SIGUSR1);
  }
  while (true)
  {
    pause();
  }
}

void
Restart(std::string_view culprit)
{
  setenv(CrashedReads, (Environment(CrashedReads) + '\n' + std::string(culprit) + '\n').c_str(), 1);
  alarm(0);
  execvp(Resuming[0], Resuming);
}
#endif

void
BlameTheFile(int signal)
{
  const std::string_view path = FileBeingRead::OnThisThread();
  if (path.empty())
  {
    EndBy(signal);
  }
#ifndef _WIN32
  if (Resuming != nullptr)
  {
    AskForRestart(path);
  }
#endif
  for (const std::string_view part : std::initializer_list<std::string_view>{ "clreg: ", path, CrashedItsReader, "\n" })
  {
    [[maybe_unused]] const auto written = write(ErrorStream, part.data(), part.size());
  }
  std::_Exit(2);
}
} // namespace

void
HandleSignals([[maybe_unused]] char * const * arguments)
{
  for (const int crash : { SIGABRT, SIGSEGV, SIGFPE })
  {
    std::signal(crash, BlameTheFile);
  }

#ifdef _WIN32 // There the handler gets a thread of its own.
  std::signal(SIGINT,
              [](int request)
              {
                Scratch::AbandonAll();
                EndBy(request);
              });
#else
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t requests;
  sigemptyset(&requests);
  for (const int request : { SIGINT, SIGTERM, SIGHUP })
  {
    struct sigaction action = {};
    if (sigaction(request, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) // As under nohup.
    {
      sigaddset(&requests, request);
    }
  }
  Resuming = arguments;
  sigaddset(&requests, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &requests, nullptr);
  std::thread(
    [requests]
    {
      int request = 0;
      sigwait(&requests, &request);
      Scratch::AbandonAll();
      if (const std::string_view * culprit = Culprit; culprit != nullptr && request == SIGUSR1)
      {
        Restart(*culprit);
      }
      EndBy(request);
    })
    .detach();
#endif
}
} // namespace clreg
