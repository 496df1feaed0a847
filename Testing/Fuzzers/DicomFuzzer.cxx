#include "Dicom/DicomStructure.h"
#include "FuzzedFile.h"

extern "C" int
LLVMFuzzerTestOneInput(const std::uint8_t * bytes, std::size_t count)
{
  clreg::testing::ReadOrRefuse(bytes, count, clreg::InspectDicom);
  return 0;
}
