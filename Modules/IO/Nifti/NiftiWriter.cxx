#include "Formats/Formats.h"
#include "IO/Axes.h"
#include "IO/Paths.h"
#include "Images/Components.h"
#include "Nifti/NiftiHeader.h"

#include <Eigen/Geometry>

namespace clreg
{
namespace
{
void
PutGrid(const Image & image, NiftiHeader & header)
{
  const auto & grids = image.flatAndInSpace;
  header.srow =
    FlipXY * (grids && (*grids)[0].rows == image.view.indexToWorld.rows ? (*grids)[1] : image.view.indexToWorld);
  const Vector spacing = header.srow.Scales();
  std::copy(spacing.begin(), spacing.end(), &header.pixdim[1]);
  header.pixdim[0] = header.srow.Determinant() < 0 ? -1 : 1;
  header.sformCode = std::max(image.spaceCode, 1);
  // A qform cannot hold shear, and a reader that trusted one would misplace the image.
  header.qformCode = FitsQform(image.view) ? header.sformCode : 0;
  const auto      rows = (header.srow * AffineMap::Scaling({ 1, 1, header.pixdim[0] })).Orientation().rows;
  Eigen::Matrix3d rotation;
  for (int entry = 0; entry < 9; ++entry)
  {
    rotation(entry / 3, entry % 3) = rows[entry / 3][entry % 3];
  }
  const Eigen::Quaterniond versor(rotation);
  const double             sign = versor.w() < 0 ? -1 : 1;
  header.quatern = { sign * versor.x(), sign * versor.y(), sign * versor.z() };
  header.qoffset = header.srow({});
}

NiftiHeader
NiftiHeaderOf(const Image & image)
{
  const int  components = image.view.components;
  const bool isPacked = (image.kind == PixelKind::Colour && image.view.type == PixelType::UInt8) ||
                        (image.meaning.isComplex && components == 2 && !IsInteger(image.view.type));
  const int     sideBySide = isPacked && components <= 4 ? components : 1;
  const int     planes = components / sideBySide;
  const Index & size = image.view.region.size;
  NiftiHeader   header;
  header.dim = {
    planes > 1 ? 5 : image.volumes > 1 ? 4 : image.dimension, size[0], size[1], size[2], image.volumes, planes, 1, 1
  };
  header.version = *std::max_element(header.dim.begin(), header.dim.end()) > 32767 ? 2 : 1;
  header.datatype =
    std::find_if(NiftiTypes.begin(), NiftiTypes.end(),
                 [&](const NiftiType & one) { return one.type == image.view.type && one.components == sideBySide; })
      ->code;
  header.bitpix = 8 * sideBySide * static_cast<int>(BytesOf(image.view.type));
  PutGrid(image, header);
  constexpr int millimetres = 2;
  header.xyztUnits = millimetres + image.meaning.fourthUnit;
  header.pixdim[4] = image.volumes > 1 ? image.volumeSpacing : 1;
  header.toffset = image.meaning.fourthOrigin;
  const bool isUnsaid = planes > 1 && image.meaning.intent == Meaning::None && !image.meaning.isBare;
  header.intentCode = isUnsaid ? Meaning::Vectors : image.meaning.intent;
  header.intentName = image.meaning.name;
  header.intentP = image.meaning.parameters;
  if (image.kind == PixelKind::Tensor)
  {
    header.intentCode = Meaning::SymmetricMatrix;
    header.intentP = { components == 6 ? 3.0 : 2.0 };
  }
  return header;
}

// A plane for each component.
Image
WithFileComponents(const Image & image)
{
  const Image       planes = image.Blank(image.view.type, image.kind, image.view.components);
  const std::size_t voxels = image.ValueCount() / image.view.components;
  const bool        isTensor = image.kind == PixelKind::Tensor && image.view.components == 6;
  Transpose((isTensor ? WithComponents(image, { 0, 1, 3, 2, 4, 5 }) : image).view.pixels, voxels, image.view.components,
            image.view.type, planes.view.pixels);
  return planes;
}
} // namespace

void
WriteNifti(const Image & image, const std::filesystem::path & path)
{
  const bool isRas =
    image.meaning.intent == Meaning::Displacements && image.kind == PixelKind::Vector && image.view.components <= 3;
  Image       stored = isRas ? InOtherAxes(image, FlipXY) : image;
  NiftiHeader header = NiftiHeaderOf(stored);
  header.isPair = HasDataFile(path);
  stored = header.dim[5] > 1 ? WithFileComponents(stored) : stored;
  WriteWithHeader(header.Encoded(), stored, FilesOfOutput(path).front());
}
} // namespace clreg
