#pragma once

#include <string>
#include <vector>

namespace clreg
{
struct NumberCounts
{
  std::size_t parameters = 0;
  std::size_t fixedParameters = 0;
};

/** Throws an InputError for what ITK would misread: a text transform that lacks a line or has a word that is no finite
 * number, or a composite in a .mat file. Returns the counts of a text file's transforms, other than composites. */
std::vector<NumberCounts>
CheckTransformContents(const std::string & path);
} // namespace clreg
