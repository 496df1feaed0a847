#pragma once

#include "Compute/Pool.h"

namespace clreg
{
Pool &
HostPool();

/** Asks for huge pages under memory that is about to be written for the first time: far fewer page faults. */
void
PreferHugePages(void * memory, std::size_t bytes);

/** Faults in, with all threads, memory whose contents do not matter. */
void
TouchPages(int threads, void * memory, std::size_t bytes);
} // namespace clreg
