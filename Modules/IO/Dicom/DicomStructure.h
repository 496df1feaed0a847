#pragma once

#include "Dicom/DataSet.h"

namespace clreg
{
inline constexpr const char * ImplicitSyntax = "1.2.840.10008.1.2";
inline constexpr const char * ExplicitSyntax = "1.2.840.10008.1.2.1";

/** What a walk over a file's elements finds. GDCM fills the pixels of a damaged file with zeros, or aborts, and neither
 * ITK nor SimpleITK hands on its sequences. So it is given only files that this has passed, and only decodes them. */
struct DicomFacts
{
  bool isMarked = false; ///< By the usual preamble or, without one, by a standard class.
  bool isWalked = false; ///< Big-endian and deflated files are not.
  bool isDamaged = false;
  bool hasPixels = false;
  bool isImplicit = false;

  DataSet data; ///< Of the sequences, only the standard's own that `tag` names.
};

/** `elements` gets each outermost element, encoded as it is in the file. */
DicomFacts
InspectDicom(const std::string & path, std::map<std::uint32_t, std::string> * elements = nullptr);
} // namespace clreg
