#pragma once

#include "IO/StructureFile.h"

namespace clreg
{
/** The regions on the reference, as that format holds them. `chain` takes the reference's points to theirs. Voxels that
 * stay voxels are taken from the nearest. All else goes by way of contours, which are placed more finely. */
StructureFile
Carried(Execution             execution,
        const StructureFile & source,
        const Chain &         chain,
        const Image &         reference,
        StructureFormat       format);

/** Of regions that were cut off or lost on the way. */
std::vector<std::string>
CarryingWarnings(Execution execution, const StructureFile & source, const Chain & chain, const StructureFile & carried);
} // namespace clreg
