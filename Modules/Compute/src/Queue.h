#pragma once

#include "OpenCL.h"

#include <atomic>

namespace clreg
{
/** An in-order command queue that all threads share. */
class Queue
{
public:
  Queue(cl_context context, cl_device_id device, bool profiles)
    : m_Queue(CLREG_CREATE(clCreateCommandQueue, context, device, profiles ? CL_QUEUE_PROFILING_ENABLE : 0))
  {
  }

  cl_command_queue
  Handle() const
  {
    return m_Queue.get();
  }

  void
  Flush()
  {
    Note(clFlush(Handle()), "clFlush");
  }
  void
  Finish()
  {
    Note(clFinish(Handle()), "clFinish");
  }
  void
  WaitFor(cl_event event)
  {
    Note(clWaitForEvents(1, &event), "clWaitForEvents");
  }

  /** Queued work failed. Whose it was is not known, since the thread that waits is the one that hears of it. */
  bool
  HasFailed() const
  {
    return m_HasFailed;
  }
  void
  MarkAsFailed()
  {
    m_HasFailed = true;
  }

private:
  void
  Note(cl_int status, const char * function)
  {
    if (status != CL_SUCCESS)
    {
      MarkAsFailed();
    }
    Check(status, function);
  }

  OwnedQueue        m_Queue;
  std::atomic<bool> m_HasFailed = false;
};
} // namespace clreg
