#include "Signals.h"

#include "IO/Reading.h"
#include "IO/Scratch.h"
#include "Streams.h"

#include <csignal>
#include <thread>

namespace clreg
{
namespace
{
int Errors = ErrorStream; // A copy, since the stream itself is diverted while files are read.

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

void
BlameTheFile(int signal)
{
  const std::string_view path = FileBeingRead::OnThisThread();
  if (path.empty())
  {
    EndBy(signal);
  }
  for (const std::string_view part : std::initializer_list<std::string_view>{
         "clreg: ", path, ": is damaged or breaks its format's rules, which made its reader fail\n" })
  {
    [[maybe_unused]] const auto written = write(Errors, part.data(), part.size());
  }
  std::_Exit(2);
}
} // namespace

void
HandleSignals()
{
  Errors = dup(ErrorStream);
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
  pthread_sigmask(SIG_BLOCK, &requests, nullptr);
  std::thread(
    [requests]
    {
      int request = 0;
      sigwait(&requests, &request);
      Scratch::AbandonAll();
      EndBy(request);
    })
    .detach();
#endif
}
} // namespace clreg
