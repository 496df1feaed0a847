#pragma once

#include "clregGeometry.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace clreg
{
/** What one DICOM object needs to refer to another, or to one frame of it. */
struct DicomReference
{
  std::string sopClass;
  std::string instance;
  int         frame = 0; ///< From 1, or 0 for the whole object.
};

struct ScannedSlice
{
  DicomReference reference;
  AffineMap      indexToWorld;
};

/** Whose a DICOM object is, and what it is called. Its text is UTF-8. */
struct DicomSource
{
  std::string patientId;
  std::string patientName;
  std::string study;
  std::string series;
  std::string title; ///< Its modality, number, description and date.

  std::map<std::uint32_t, std::string> ofPatientAndStudy{}; ///< By tag: what a new object of that study repeats.
  std::vector<ScannedSlice>            slices{};            ///< Of its first volume, from the lowest.
  std::set<std::string>                drawnOn{};           ///< Of structures: the images that they refer to.

  /** Whether any of those instances is one of its slices, or of the images that it was drawn on. */
  bool
  IsAmong(const std::set<std::string> & instances) const;
};

/** Throws an InputError that names both if they are known to be of two patients. Either may be null. */
void
CheckPatient(const std::string & name,
             const DicomSource * source,
             const std::string & otherName,
             const DicomSource * other);
} // namespace clreg
