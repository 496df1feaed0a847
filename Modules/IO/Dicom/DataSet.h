#pragma once

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <memory>
#include <string>
#include <vector>

namespace clreg
{
/** A view of DCMTK's attributes, in which what is missing reads as empty. One thread at a time may use a file's. */
struct DataSet
{
  DcmItem * item = nullptr;

  /** Without its padding. Binary numbers come as decimals. */
  std::string
  Text(const DcmTagKey & tag) const;

  std::string
  Bytes(const DcmTagKey & tag) const;

  /** None unless all are finite numbers. */
  std::vector<double>
  Numbers(const DcmTagKey & tag) const;

  double
  Number(const DcmTagKey & tag, double byDefault = 0) const;

  /** From 0 to 2^30. */
  int
  Count(const DcmTagKey & tag, int byDefault = 0) const;

  std::vector<DataSet>
  Items(const DcmTagKey & tag) const;

  DataSet
  FirstItem(const DcmTagKey & tag) const;

  /** A new item at the end of a sequence, which is made if need be. */
  DataSet
  Append(const DcmTagKey & tag) const;

  /** Where a frame's attributes of this group are: in its own item, in the shared one, or else here (PS3.3, C.7.6.16).
   */
  DataSet
  Group(const DcmTagKey & tag, DataSet frame) const;

  void
  Set(const DcmTagKey & tag, const std::string & text) const;

  void
  Set(const DcmTagKey & tag, const std::vector<double> & numbers) const;
};

/** Any regular file. Long values, such as the pixels, stay on the disk until they are asked for. */
struct DicomFile
{
  explicit DicomFile(std::string file);

  /** By its first bytes. */
  static bool
  Recognizes(const std::string & path);

  bool
  IsStructureSet() const
  {
    return !pixels && data.Text(DCM_Modality) == "RTSTRUCT";
  }

  std::string                    path;
  std::shared_ptr<DcmFileFormat> owner;
  DataSet                        data;
  DcmElement *                   pixels = nullptr;
  bool                           isDamaged = false; ///< `data` then has what came before the damage.
};
} // namespace clreg
