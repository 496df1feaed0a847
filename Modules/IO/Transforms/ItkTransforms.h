#pragma once

#include "IO/TransformFile.h"

// ITK's transforms as its files hold them. InputErrors do not name the file.
namespace clreg
{
struct ItkRecord
{
  std::string         type; ///< As in "AffineTransform_double_3_3".
  std::vector<double> parameters{};
  std::vector<double> fixedParameters{};
};

/** One transform, or a composite and then its steps, of which a point takes the last first. */
using ItkRecords = std::vector<ItkRecord>;

StoredTransform
TransformOfRecords(ItkRecords records);

/** As a composite. */
ItkRecords
RecordsOf(const StoredTransform & transform);

/** From HDF5, MATLAB's version 4 or text. */
ItkRecords
ReadItkRecords(const std::string & path);
} // namespace clreg
