#pragma once

#include "Dicom/DataSet.h"
#include "IO/StructureFile.h"

// What every DICOM object that is written here shares.
namespace clreg
{
inline constexpr const char * OurName = "CLRegistration";

std::string
NewUID();

/** A series of one object, in the study and the frame of reference of an image that came from DICOM. */
struct NewObject
{
  NewObject(const Image & like, const char * sopClass, const char * modality, const std::string & description);

  /** PS3.3, table 10-12. */
  void
  IdentifyContent(const std::string & label) const;

  /** Lists the slices that it refers to by their series and studies (PS3.3, C.12.2). */
  void
  ListReferences(const std::vector<const DicomSource *> & sources) const;

  DcmDataset  set;
  DataSet     data{ &set };
  std::string date;
  std::string time;
};

/** Gives it a new UID. */
DicomReference
SaveInstance(DcmDataset & set, std::int64_t number, const std::filesystem::path & path);

void
ReferTo(const DicomReference & reference, const DataSet & item);

void
SetCode(const Code & code, const DataSet & item);

/** ImagePositionPatient is the caller's to set. */
std::vector<double>
OrientationOf(const AffineMap & indexToWorld);

std::vector<double>
NumbersOf(const Vector & vector);

/** As a long string may hold it: 64 bytes, with no backslash or control character. */
std::string
AsLongString(std::string text);

void
RemovePrivateElements(DcmItem & item);
} // namespace clreg
