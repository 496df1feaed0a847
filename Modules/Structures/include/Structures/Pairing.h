#pragma once

#include "clregStructures.h"

namespace clreg
{
/** Structures pair by name, in any case of A to Z and with a space for an underscore. If either side has no names, they
 * pair by label. Those without a voxel take no part. */
struct Pairing
{
  /** Throws an InputError if a name that both have is not unique. */
  Pairing(const Structures & fixed, const Structures & moving);

  /** A few of the titles of the unpaired ones, for a message. */
  std::string
  Unpaired() const;

  std::vector<std::array<std::size_t, 2>> places; ///< Among the fixed structures, in their order, and the moving ones.

private:
  std::vector<std::string> m_Unpaired;
};
} // namespace clreg
