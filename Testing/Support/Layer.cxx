#include "Layer.h"

#include "OpenCL.h"
#include "clregDevices.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace clreg::testing
{
namespace
{
struct State
{
  std::optional<Disguise>         disguise;
  std::vector<std::string>        calls;
  std::size_t                     failing = SIZE_MAX;
  Fault                           fault = Fault::Once;
  bool                            owesFailure = false;
  int                             mostRuns = 0;
  float                           factor = 1;
  int                             builds = 0;
  std::string                     skipped;
  std::pair<std::string, cl_uint> blanked;
  std::set<std::string>           spared;
  std::map<cl_kernel, int>        runs;
  std::set<std::string>           failed;
  std::set<std::string>           kernels;
};

std::mutex        Mutex;
State             Now;
std::atomic<long> Live;

template <typename TFunction>
TFunction *
Driver(const char * name)
{
  return reinterpret_cast<TFunction *>(dlsym(RTLD_NEXT, name));
}

#define DRIVER(function) Driver<decltype(function)>(#function)

bool
Fails(const std::string & function)
{
  const std::scoped_lock lock(Mutex);
  if (!Now.disguise)
  {
    return false;
  }
  const std::size_t call = Now.calls.size();
  Now.calls.push_back(function);
  const bool isWait = function == "clFinish" || function == "clWaitForEvents";
  const bool fails = (Now.fault == Fault::Lost ? call >= Now.failing : call == Now.failing) ||
                     (isWait && std::exchange(Now.owesFailure, false));
  if (fails)
  {
    Now.failed.insert(function);
  }
  return fails;
}

Disguise
Claimed()
{
  const std::scoped_lock lock(Mutex);
  return Now.disguise.value_or(Disguise{ false });
}

template <typename TValue>
void
Replace(void * answer, std::size_t value)
{
  if (answer != nullptr && value != 0)
  {
    *static_cast<TValue *>(answer) = static_cast<TValue>(value);
  }
}

template <typename TCreate, typename... TArguments>
auto
Create(const char * name, TCreate create, cl_int * status, TArguments... arguments)
  -> decltype(create(arguments..., status))
{
  if (Fails(name))
  {
    Replace<cl_int>(status, CL_OUT_OF_RESOURCES);
    return nullptr;
  }
  const auto made = create(arguments..., status);
  Live += made != nullptr && std::strncmp(name, "clCreate", 8) == 0 ? 1 : 0;
  return made;
}

// A GPU's driver takes a fifth of a second to make a context, and a sweep asks for thousands. Each device keeps one.
cl_context
SharedContext(const cl_context_properties * properties, cl_device_id device, cl_int * status)
{
  static std::map<cl_device_id, cl_context> contexts;
  const std::scoped_lock                    lock(Mutex);
  if (!Now.disguise)
  {
    return DRIVER(clCreateContext)(properties, 1, &device, nullptr, nullptr, status);
  }
  cl_context & context = contexts[device];
  context = context != nullptr ? context : DRIVER(clCreateContext)(properties, 1, &device, nullptr, nullptr, status);
  *status = clRetainContext(context);
  return context;
}

cl_int
CountEvent(cl_int status, const cl_event * event)
{
  Live += status == CL_SUCCESS && event != nullptr ? 1 : 0;
  return status;
}

// Returns whether a launch is to be accepted and dropped.
bool
Drops(cl_kernel kernel, bool fails)
{
  const std::scoped_lock lock(Mutex);
  if (fails && Now.fault == Fault::Delayed)
  {
    return Now.owesFailure = true;
  }
  if (Now.mostRuns > 0)
  {
    const auto name = CLREG_ASK(std::string, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    Now.kernels.insert(name);
    return name == Now.skipped || (Now.spared.count(name) == 0 && ++Now.runs[kernel] > Now.mostRuns);
  }
  return false;
}

cl_int
CutDriverList(cl_int status)
{
  if (char * drivers = std::getenv("OCL_ICD_FILENAMES"); drivers != nullptr && Claimed().cutsDriverList)
  {
    drivers[std::strcspn(drivers, ":")] = 0;
  }
  return status;
}

bool
IsBlanked(cl_kernel kernel, cl_uint argument)
{
  const std::scoped_lock lock(Mutex);
  return !Now.blanked.first.empty() &&
         Now.blanked == std::pair(CLREG_ASK(std::string, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), argument);
}

cl_int
Falsify(cl_int status, cl_command_queue queue, void * read, std::size_t bytes)
{
  const std::scoped_lock lock(Mutex);
  if (Now.factor != 1)
  {
    DRIVER(clFinish)(queue);
    auto * values = static_cast<float *>(read);
    std::for_each_n(values, bytes / sizeof(float), [](float & value) { value *= Now.factor; });
  }
  return status;
}
} // namespace

Layer::Layer(const Disguise & disguise)
  : m_SelfTest("CLREG_SELF_TEST", disguise.isSelfTested ? "1" : "0")
{
  CloseDevices();
  const std::scoped_lock lock(Mutex);
  Now.disguise = disguise;
}

Layer::~Layer()
{
  Disarm();
  CloseDevices();
  const std::scoped_lock lock(Mutex);
  Now = {};
}

void
Layer::Arm(std::size_t call, Fault fault) const
{
  const std::scoped_lock lock(Mutex);
  Now.calls.clear();
  Now.failing = call;
  Now.fault = fault;
}

std::vector<std::string>
Layer::Disarm() const
{
  const std::scoped_lock lock(Mutex);
  Now.failing = SIZE_MAX;
  Now.owesFailure = false;
  return std::exchange(Now.calls, {});
}

void
Layer::RunEachKernelOnly(int times, const std::set<std::string> & spared) const
{
  const std::scoped_lock lock(Mutex);
  Now.mostRuns = times;
  Now.spared = spared;
  Now.runs.clear();
}

void
Layer::Lie(float factor) const
{
  const std::scoped_lock lock(Mutex);
  Now.factor = factor;
}

void
Layer::Skip(const std::string & kernel) const
{
  RunEachKernelOnly(std::numeric_limits<int>::max());
  const std::scoped_lock lock(Mutex);
  Now.skipped = kernel;
}

void
Layer::Blank(const std::string & kernel, unsigned argument) const
{
  const std::scoped_lock lock(Mutex);
  Now.blanked = { kernel, argument };
}

std::set<std::string>
Layer::FailedFunctions() const
{
  const std::scoped_lock lock(Mutex);
  return Now.failed;
}

std::set<std::string>
Layer::KernelsThatRan() const
{
  const std::scoped_lock lock(Mutex);
  return Now.kernels;
}

long
Layer::LiveObjects()
{
  return Live;
}
} // namespace clreg::testing

using namespace clreg::testing;

#define PASS(function, ...) (Fails(#function) ? CL_OUT_OF_RESOURCES : DRIVER(function)(__VA_ARGS__))
#define CREATE(function, ...) Create(#function, DRIVER(function), status, __VA_ARGS__)

// These do their work even as they report a failure: nobody could release the object again, or know the queue idle.
#define REPORT(function, ...) \
  std::min(DRIVER(function)(__VA_ARGS__), Fails(#function) ? CL_OUT_OF_RESOURCES : CL_SUCCESS)
#define DEFINE_RELEASE(function, Handle) \
  cl_int function(Handle handle)         \
  {                                      \
    --Live;                              \
    return REPORT(function, handle);     \
  }

#define ANSWER std::size_t room, void *answer, std::size_t *bytes
#define EVENTS cl_uint count, const cl_event *awaited, cl_event *event

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
DEFINE_RELEASE(clReleaseCommandQueue, cl_command_queue)
DEFINE_RELEASE(clReleaseContext, cl_context)
DEFINE_RELEASE(clReleaseEvent, cl_event)
DEFINE_RELEASE(clReleaseKernel, cl_kernel)
DEFINE_RELEASE(clReleaseMemObject, cl_mem)
DEFINE_RELEASE(clReleaseProgram, cl_program)

cl_int clFinish(cl_command_queue queue) { return REPORT(clFinish, queue); }
cl_int clFlush(cl_command_queue queue) { return REPORT(clFlush, queue); }
cl_int clWaitForEvents(cl_uint count, const cl_event * events) { return REPORT(clWaitForEvents, count, events); }
cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void * mapped, EVENTS)
{ return REPORT(clEnqueueUnmapMemObject, queue, buffer, mapped, count, awaited, event); }

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id * platforms, cl_uint * count)
{ return CutDriverList(PASS(clGetPlatformIDs, room, platforms, count)); }
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id * found, cl_uint * count)
{ return PASS(clGetDeviceIDs, platform, type, room, found, count); }
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info key, ANSWER)
{ return PASS(clGetPlatformInfo, platform, key, room, answer, bytes); }
cl_int clGetProgramInfo(cl_program program, cl_program_info key, ANSWER)
{ return PASS(clGetProgramInfo, program, key, room, answer, bytes); }
cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key, ANSWER)
{ return PASS(clGetProgramBuildInfo, program, device, key, room, answer, bytes); }
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info key, ANSWER)
{ return PASS(clGetEventProfilingInfo, event, key, room, answer, bytes); }
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t bytes, const void * value)
{ return PASS(clSetKernelArg, kernel, index, bytes, IsBlanked(kernel, index) ? std::vector<char>(bytes).data() : value); }

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, std::size_t fromOffset, std::size_t toOffset,
                           std::size_t bytes, EVENTS)
{ return PASS(clEnqueueCopyBuffer, queue, from, to, fromOffset, toOffset, bytes, count, awaited, event); }
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void * pattern, std::size_t period,
                           std::size_t offset, std::size_t bytes, EVENTS)
{ return PASS(clEnqueueFillBuffer, queue, buffer, pattern, period, offset, bytes, count, awaited, event); }
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool waits, std::size_t offset, std::size_t bytes,
                           void * to, EVENTS)
{ const cl_int status = PASS(clEnqueueReadBuffer, queue, from, waits, offset, bytes, to, count, awaited, event);
  return CountEvent(Falsify(status, queue, to, bytes), event); }
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool waits, std::size_t offset, std::size_t bytes,
                            const void * from, EVENTS)
{ return CountEvent(PASS(clEnqueueWriteBuffer, queue, to, waits, offset, bytes, from, count, awaited, event), event); }
void * clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool waits, cl_map_flags flags, std::size_t offset,
                          std::size_t bytes, EVENTS, cl_int * status)
{ return CREATE(clEnqueueMapBuffer, queue, buffer, waits, flags, offset, bytes, count, awaited, event); }

cl_context clCreateContext(const cl_context_properties * properties, cl_uint, const cl_device_id * devices,
                           void (*)(const char *, const void *, std::size_t, void *), void *, cl_int * status)
{ return Create("clCreateContext", SharedContext, status, properties, *devices); }
cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_bitfield properties, cl_int * status)
{ return CREATE(clCreateCommandQueue, context, device, properties); }
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void * memory, cl_int * status)
{ return CREATE(clCreateBuffer, context, flags, bytes, memory); }
cl_kernel clCreateKernel(cl_program program, const char * name, cl_int * status)
{ return CREATE(clCreateKernel, program, name); }
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char ** texts, const std::size_t * sizes,
                                     cl_int * status)
{ return CREATE(clCreateProgramWithSource, context, count, texts, sizes); }
cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id * devices,
                                     const std::size_t * sizes, const unsigned char ** binaries, cl_int * statuses,
                                     cl_int * status)
{ return CREATE(clCreateProgramWithBinary, context, count, devices, sizes, binaries, statuses); }
// clang-format on

cl_int
clBuildProgram(cl_program           program,
               cl_uint              count,
               const cl_device_id * devices,
               const char *         options,
               void (*notify)(cl_program, void *),
               void * data)
{
  if (Fails("clBuildProgram") || (!Claimed().hasDoubles && std::strstr(options, "double") != nullptr))
  {
    return CL_BUILD_PROGRAM_FAILURE;
  }
  if (const char * folder = std::getenv("CLREG_TEST_PROGRAMS")) // For Compatibility/amd.sh.
  {
    const std::string name = folder + ("/" + std::to_string(Now.builds++));
    std::ofstream(name + ".cl") << CLREG_ASK(std::string, clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    std::ofstream(name + ".options") << options;
  }
  return DRIVER(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int
clGetDeviceInfo(cl_device_id device, cl_device_info key, ANSWER)
{
  const cl_int   status = PASS(clGetDeviceInfo, device, key, room, answer, bytes);
  const Disguise claimed = Claimed();
  const auto     when = [&](cl_device_info wanted) { return status == CL_SUCCESS && key == wanted ? answer : nullptr; };
  Replace<cl_device_type>(when(CL_DEVICE_TYPE), claimed.isGPU ? CL_DEVICE_TYPE_GPU : 0);
  Replace<cl_ulong>(when(CL_DEVICE_LOCAL_MEM_SIZE), claimed.localBytes);
  Replace<cl_ulong>(when(CL_DEVICE_MAX_MEM_ALLOC_SIZE), claimed.largestBufferBytes);
  Replace<cl_uint>(when(CL_DEVICE_MAX_COMPUTE_UNITS), claimed.computeUnits);
  if (when(CL_DEVICE_EXTENSIONS) != nullptr && !claimed.hasDoubles)
  {
    *static_cast<char *>(answer) = 0;
  }
  return status;
}

cl_int
clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key, ANSWER)
{
  const cl_int status = PASS(clGetKernelWorkGroupInfo, kernel, device, key, room, answer, bytes);
  Replace<std::size_t>(key == CL_KERNEL_WORK_GROUP_SIZE ? answer : nullptr, Claimed().groupItems);
  return status;
}

cl_int
clEnqueueNDRangeKernel(cl_command_queue    queue,
                       cl_kernel           kernel,
                       cl_uint             axes,
                       const std::size_t * first,
                       const std::size_t * items,
                       const std::size_t * local,
                       EVENTS)
{
  const bool fails = Fails("clEnqueueNDRangeKernel");
  if (Drops(kernel, fails))
  {
    return CountEvent(clEnqueueMarkerWithWaitList(queue, count, awaited, event), event);
  }
  if (const std::size_t most = Claimed().groupItems; fails || (most > 0 && local[0] * local[1] * local[2] > most))
  {
    return fails ? CL_OUT_OF_RESOURCES : CL_INVALID_WORK_GROUP_SIZE;
  }
  return CountEvent(DRIVER(clEnqueueNDRangeKernel)(queue, kernel, axes, first, items, local, count, awaited, event),
                    event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
