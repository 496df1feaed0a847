#pragma once

#include "clregGeometry.h"

#include <string>
#include <vector>

// FSL's files of diffusion gradients. Either may have a row or a column for each volume. `name` is for InputErrors.
namespace clreg
{
using NumberRows = std::vector<std::vector<double>>;

/** Titles, blank lines and # comments are skipped. */
NumberRows
ReadNumberRows(const std::string & path);

std::vector<double>
BValuesIn(const NumberRows & rows, std::size_t volumes, const std::string & name);

/** Three rows of three are taken as FSL has them. */
std::vector<Vector>
BVectorsIn(const NumberRows & rows, std::size_t volumes, const std::string & name);
} // namespace clreg
