#pragma once

#include "Dicom/DataSet.h"
#include "IO/DicomSource.h"

namespace clreg
{
/** Without slices. */
std::shared_ptr<DicomSource>
SourceOf(const DataSet & data);

/** Replaces the attributes of the patient and the study. The rest of `data` must be UTF-8. */
void
JoinStudy(const DicomSource & source, const DataSet & data);
} // namespace clreg
