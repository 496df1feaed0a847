#pragma once

#include <cstddef>
#include <filesystem>

// All that the libraries ask of the operating system.
namespace clreg
{
/** Has `action` called in the child of each later fork, where only the forking thread lives on. */
void
CallInForkedChildren(void (*action)());

/** Asks for huge pages under memory that is about to be written for the first time: far fewer page faults. */
void
PreferHugePages(void * memory, std::size_t bytes);

std::size_t
PhysicalMemoryBytes();

/** Waits until the file or folder would survive a power cut. */
void
FlushToDisk(const std::filesystem::path & path);

/** In one step. Returns false, with nothing changed, where the system or the file system cannot. */
bool
SwapFolders(const std::filesystem::path & a, const std::filesystem::path & b);

/** Whether this value of errno means that a disk did not take what was written. */
bool
IsDiskFailure(int error);
} // namespace clreg
