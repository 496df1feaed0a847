#pragma once

#include "IO/ImageFile.h"

// NIfTI is not left to a library: nifti2_io has the symbols of ITK's own copy of nifti1_io, with other structures, so
// the two cannot share a process.
namespace clreg
{
/** The fields of NIfTI-1, NIfTI-2 and Analyze 7.5 that matter here, as stored, and named as in nifti1.h. */
struct NiftiHeader
{
  int  version = 1; ///< 0 for Analyze.
  bool isPair = false;
  bool isBigEndian = false;

  std::array<std::int64_t, 8> dim{ 3, 1, 1, 1, 1, 1, 1, 1 };
  std::array<double, 8>       pixdim{ 1, 1, 1, 1, 1, 1, 1, 1 };
  int                         datatype = 0;
  int                         bitpix = 0;
  double                      voxOffset = 0;
  double                      sclSlope = 1;
  double                      sclInter = 0;
  int                         xyztUnits = 0;
  double                      toffset = 0;
  int                         qformCode = 0;
  int                         sformCode = 0;
  Vector                      quatern{};
  Vector                      qoffset{};
  AffineMap                   srow;
  int                         intentCode = 0;
  Vector                      intentP{};
  std::string                 intentName;
  std::string                 descrip; ///< Only read.

  AffineMap
  Qform() const;

  /** With the four bytes that say that no extension follows, after which a single file has its pixels. */
  std::string
  Encoded() const;
};

struct NiftiType
{
  int       code;
  PixelType type;
  int       components; ///< Side by side.
};

inline constexpr std::array<NiftiType, 14> NiftiTypes{ { { 2, PixelType::UInt8, 1 },
                                                         { 256, PixelType::Int8, 1 },
                                                         { 512, PixelType::UInt16, 1 },
                                                         { 4, PixelType::Int16, 1 },
                                                         { 768, PixelType::UInt32, 1 },
                                                         { 8, PixelType::Int32, 1 },
                                                         { 1280, PixelType::UInt64, 1 },
                                                         { 1024, PixelType::Int64, 1 },
                                                         { 16, PixelType::Float32, 1 },
                                                         { 64, PixelType::Float64, 1 },
                                                         { 32, PixelType::Float32, 2 },
                                                         { 1792, PixelType::Float64, 2 },
                                                         { 128, PixelType::UInt8, 3 },
                                                         { 2304, PixelType::UInt8, 4 } } };

inline constexpr int NiftiSpaceUnits = 0x07;
inline constexpr int NiftiTimeUnits = 0x38;

/** How far two grids may differ, in voxels, and still pass for one. */
inline constexpr double FormTolerance = 0.5;

/** Whether a grid has so little shear that a qform, which ITK needs, can stand for it. */
bool
FitsQform(const OutputView & view);

bool
HasNiftiExtension(const std::filesystem::path & path);

/** The ".hdr" or ".img" beside either, which may be gzipped. */
std::filesystem::path
PartOfPair(const std::filesystem::path & path, const std::string & extension);

// InputErrors name only a data file.
NiftiHeader
ReadNiftiHeader(const std::filesystem::path & path);

Image
ReadNifti(const std::filesystem::path & path, bool needsPixels);

/** Uncompressed, whatever the extension. It is NIfTI-2 only if an axis is too long for NIfTI-1. */
void
WriteNifti(const Image & image, const std::filesystem::path & path);
} // namespace clreg
