#pragma once

#include "Compute/Pool.h"

namespace clreg
{
Pool &
HostPool();

/** Faults in, with all threads, memory whose contents do not matter. */
void
TouchPages(int threads, void * memory, std::size_t bytes);
} // namespace clreg
