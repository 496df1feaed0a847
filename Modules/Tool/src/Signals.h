#pragma once

namespace clreg
{
/** Call before any thread starts. From then on, a request to stop leaves no scratch folder behind, a file that grows
 * past its limit is an ordinary error, and a crash of a format's library names the file that it was reading. Given the
 * `arguments` of a command that resumes, the process then starts again, and refuses that file. Not so on Windows. */
void
HandleSignals(char * const * arguments);
} // namespace clreg
