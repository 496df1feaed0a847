#pragma once

#include "Batch/Recording.h"

namespace clreg
{
class Device;

/** Where the rows of Batched.h go. */
struct ArgumentTable
{
  Buffer      memory;
  std::size_t bytes;
};

/** Queues recordings that do not depend on each other, with like calls in one launch. */
void
Submit(Device &                               device,
       const std::vector<const Recording *> & recordings,
       const ArgumentTable &                  table,
       const Checkpoint &                     checkpoint);
} // namespace clreg
