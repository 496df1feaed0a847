#pragma once

namespace clreg
{
/** Call before any thread starts. From then on, a request to stop leaves no scratch folder behind, a file that grows
 * past its limit is an ordinary error, and a crash of a format's library names the file that it was reading. */
void
HandleSignals();
} // namespace clreg
