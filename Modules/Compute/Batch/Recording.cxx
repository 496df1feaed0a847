#include "Batch/Recording.h"

#include "MoveBytesProgram.h"

#include <utility>

namespace clreg
{
void
Recording::Begin(Launcher::BuiltKernel & kernel, const LaunchRange & range)
{
  calls.push_back({ &kernel, range, bytes.size() });
  Extent items = range.count;
  items.x *= range.countsGroups ? static_cast<int>(kernel.groupItems) : 1;
  AddValue(&items, sizeof items);
}

void
Recording::AddBuffer(Address address)
{
  const cl_ulong offset = address.offset;
  calls.back().memories.at(calls.back().buffers++) = address.memory;
  AddValue(&offset, sizeof offset);
}

void
Recording::AddValue(const void * value, std::size_t size)
{
  bytes.append(static_cast<const char *>(value), size).append((SlotBytes - size % SlotBytes) % SlotBytes, 0);
  calls.back().rowBytes = bytes.size() - calls.back().first;
}

void
Recording::AddMove(Launcher::BuiltKernel & kernel, Address target, Address source, std::size_t size)
{
  const cl_ulong count = size;
  const cl_int   areWordsAligned = (target.offset | source.offset) % 4 == 0 ? 1 : 0;
  Begin(kernel, OverItems(static_cast<int>((size + 15) / 16)));
  AddBuffer(target);
  AddBuffer(source);
  AddValue(&count, sizeof count);
  AddValue(&areWordsAligned, sizeof areWordsAligned);
}

void
Recording::AddUpload(Launcher::BuiltKernel & kernel, Address target, const void * source, std::size_t size)
{
  AddMove(kernel, target, {}, size);
  Call &            call = calls.back();
  const std::size_t rowBytes = call.rowBytes;
  AddValue(source, size);
  call.payloadBytes = std::exchange(call.rowBytes, rowBytes) - rowBytes;
}

const Kernel &
MoveKernel()
{
  static const Kernel & kernel = *new Kernel{ MoveBytesProgram, "MoveBytes" }; // Another thread may launch during exit.
  return kernel;
}
} // namespace clreg
