#include "Bindings.h"
#include "Compute/Parallel.h"
#include "Workflow/Report.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace clreg::python
{
void
Interruptibly(Execution execution, const std::function<void(const Execution &)> & work)
{
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval(50);
  std::exception_ptr                  interruption;
  std::atomic<bool>                   isInterrupted = false;
  Clock::time_point                   next = Clock::now() + interval;
  execution.checkpoint = [&, caller = std::this_thread::get_id()]
  {
    if (!isInterrupted && std::this_thread::get_id() == caller && Clock::now() >= next)
    {
      next = Clock::now() + interval;
      const nb::gil_scoped_acquire lock;
      if (PyErr_CheckSignals() != 0)
      {
        interruption = std::make_exception_ptr(nb::python_error());
        isInterrupted = true;
      }
    }
    if (isInterrupted)
    {
      std::rethrow_exception(interruption);
    }
  };
  const nb::gil_scoped_release release;
  work(execution);
}

namespace
{
void
BindExecution(nb::module_ & module)
{
  const nb::exception<InputError>  input(module, "InputError", PyExc_ValueError);
  const nb::exception<DeviceError> device(module, "DeviceError", PyExc_RuntimeError);
  nb::class_<Execution>(module, "Execution")
    .def(
      "__init__",
      [](Execution * self, const Name & backend, const std::string & wanted, int threads)
      {
        if (threads < 1 || threads > 1024)
        {
          throw InputError("threads: must be from 1 to 1024");
        }
        new (self) Execution{ backend ? Chosen(Backends, *backend, "backend") : DefaultBackend(), threads, wanted, {} };
      },
      nb::arg("backend").none(), nb::arg("device"), nb::arg("threads"));
  module.def(
    "devices", [] { return JsonText(DeviceReport()); }, nb::call_guard<nb::gil_scoped_release>());
  module.def("stop_threads", StopIdleThreads);
  module.attr("version") = CLREG_VERSION;
}
} // namespace
} // namespace clreg::python

NB_MODULE(_core, module)
{
  nanobind::set_leak_warnings(false); // Programs may end with results alive.
  clreg::python::BindExecution(module);
  clreg::python::BindData(module);
  clreg::python::BindFilters(module);
  clreg::python::BindRegistration(module);
}
