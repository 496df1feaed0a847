#include "Compute/Text.h"
#include "Dicom/NewObject.h"
#include "IO/Axes.h"
#include "IO/DicomRegistration.h"
#include "Transforms/ForeignReaders.h"
#include "clregFields.h"
#include "clregMapPoints.h"

#include <cmath>
#include <dcmtk/dcmdata/dcuid.h>
#include <random>

// PS3.3, C.20.2 and C.20.3.
namespace clreg
{
namespace
{
constexpr double MostRefinedPoints = 1 << 23; // 100 MB.
constexpr int    CheckedPoints = 20000;

bool
IsRigid(const AffineMap & map)
{
  return map.Determinant() > 0 && FarthestApart({}, map.Transposed() * map.WithoutOffset(), { 2, 2, 2 }) < 1e-5;
}

void
WriteMatrix(const AffineMap & map, const DataSet & item)
{
  std::vector<double> numbers;
  for (const auto & row : map.rows)
  {
    numbers.insert(numbers.end(), row.begin(), row.end());
  }
  numbers.insert(numbers.end(), { 0, 0, 0, 1 });
  item.Set(DCM_FrameOfReferenceTransformationMatrixType, IsRigid(map) ? "RIGID" : "AFFINE");
  item.Set(DCM_FrameOfReferenceTransformationMatrix, numbers);
}

// `frameTag` differs between the two kinds of object.
DataSet
AppendRegistration(const DataSet & data, const DcmTagKey & sequence, const DcmTagKey & frameTag, const Image & image)
{
  const DataSet item = data.Append(sequence);
  item.Set(frameTag, image.frameOfReference);
  for (const ScannedSlice & slice : IsReferable(image) ? image.dicom->slices : std::vector<ScannedSlice>())
  {
    ReferTo(slice.reference, item.Append(DCM_ReferencedImageSequence));
  }
  return item;
}

void
WriteMethod(bool isIdentity, const DataSet & item)
{
  SetCode(isIdentity ? Code{ "DCM", "125021", "Frame of Reference Identity" }
                     : Code{ "DCM", "125024", "Image Content-based Alignment" },
          item.Append(DCM_RegistrationTypeCodeSequence));
}

/** A grid from the fixed image's first voxel to its last, and how far linear interpolation on it misses the chain. */
class DeformationGrid
{
public:
  DeformationGrid(Execution execution, const Chain & chain, const Image & fixed)
    : m_Execution(std::move(execution))
    , m_Chain(chain)
    , m_Voxels(fixed.view)
  {
    m_Execution.caller = "MapPoints";
    // The object's third axis is the cross product of the other two.
    const auto last = static_cast<double>(m_Voxels.region.size[2] - 1);
    if (m_Voxels.indexToWorld.Determinant() < 0)
    {
      m_Voxels.indexToWorld =
        m_Voxels.indexToWorld * AffineMap::Translation({ 0, 0, last }) * AffineMap::Scaling({ 1, 1, -1 });
    }
    // The error falls with the square of the step, and each axis may have a quarter of it.
    Vector wanted{};
    for (int axis = 0; axis < 3; ++axis)
    {
      wanted[axis] = std::max(std::sqrt(4 * ErrorOf(m_Voxels, axis) / RegistrationObjectTolerance), 0.25);
    }
    const double most = std::max(MostRefinedPoints, static_cast<double>(m_Voxels.region.Count()));
    view = Divided(wanted, 0);
    error = ErrorOf(view, {});
    // The cells that were not checked need a margin.
    for (int round = 0; round < 20 && error > 0.7 * RegistrationObjectTolerance; ++round)
    {
      const OutputView finer = Divided(wanted, std::pow(1.25, round - 4));
      if (finer.region.size != view.region.size && static_cast<double>(finer.region.Count()) <= most)
      {
        view = finer;
        error = ErrorOf(view, {});
      }
    }
  }

  OutputView view;
  double     error = 0;

private:
  // A step that is finer than a voxel divides it, so that each voxel's centre stays a point of the grid. A `share` of
  // the wanted cells to a voxel that is below 1 coarsens an axis only as far as the voxels.
  OutputView
  Divided(const Vector & wanted, double share) const
  {
    OutputView grid{ nullptr, PixelType::Float32, {}, m_Voxels.indexToWorld, 3 };
    Vector     steps{ 1, 1, 1 };
    for (int axis = 0; axis < 3; ++axis)
    {
      const auto   gaps = static_cast<double>(m_Voxels.region.size[axis] - 1);
      const double perVoxel = std::min(std::max(share, 1 / std::max(wanted[axis], 1.0)) * wanted[axis], 64.0);
      const double cells = std::ceil(gaps * (perVoxel > 0.5 ? std::ceil(perVoxel - 1e-6) : perVoxel) - 1e-6);
      grid.region.size[axis] = static_cast<std::int64_t>(cells) + 1;
      steps[axis] = cells > 0 ? gaps / cells : 1;
    }
    grid.indexToWorld = grid.indexToWorld * AffineMap::Scaling(steps);
    return grid;
  }

  // The largest in the middles of scattered cells, or of their edges along one axis.
  double
  ErrorOf(const OutputView & grid, std::optional<int> along) const
  {
    std::minstd_rand    random; // NOLINT(cert-msc51-cpp): runs repeat.
    std::vector<Vector> points;
    for (int n = 0; n < CheckedPoints; ++n)
    {
      Vector first{};
      Vector span{};
      for (int axis = 0; axis < 3; ++axis)
      {
        const std::int64_t cells = grid.region.size[axis] - 1;
        first[axis] = static_cast<double>(random() % std::max<std::int64_t>(cells, 1));
        span[axis] = cells > 0 && along.value_or(axis) == axis ? 1 : 0;
      }
      const AffineMap cell = grid.indexToWorld * AffineMap::Translation(first) * AffineMap::Scaling(span);
      points.push_back(cell({ 0.5, 0.5, 0.5 }));
      for (const double z : { 0, 1 })
      {
        points.insert(points.end(), { cell({ 0, 0, z }), cell({ 1, 0, z }), cell({ 0, 1, z }), cell({ 1, 1, z }) });
      }
    }
    MapPoints(m_Execution, m_Chain, points);
    double largest = 0;
    for (auto middle = points.begin(); middle != points.end(); middle += 9)
    {
      Vector miss{};
      for (auto corner = middle + 1; corner != middle + 9; ++corner)
      {
        miss = AffineMap::Translation(miss)(Difference(*corner, *middle));
      }
      largest = std::max(largest, std::hypot(miss[0], miss[1], miss[2]) / 8);
    }
    return largest;
  }

  Execution     m_Execution;
  const Chain & m_Chain;
  OutputView    m_Voxels;
};

// The whole transform goes into the offsets, since programs differ in what they make of the two matrices. Returns any
// warning.
std::string
WriteDeformation(Execution execution, const Chain & chain, const Image & fixed, const DataSet & item)
{
  const DeformationGrid grid(execution, chain, fixed);
  OutputView            field = grid.view;
  if (field.Bytes() > 0xFFFFFFF0)
  {
    throw InputError("the deformation is too large for a DICOM file");
  }
  const DataSet      data = item.Append(DCM_DeformableRegistrationGridSequence);
  const Vector       spacing = field.indexToWorld.Scales();
  std::vector<float> vectors(3 * field.region.Count());
  field.pixels = vectors.data();
  execution.caller = "CLTransformToDisplacementFieldFilter";
  ChainToField(execution, chain, field, {});
  data.Set(DCM_ImagePositionPatient, NumbersOf(field.indexToWorld({})));
  data.Set(DCM_ImageOrientationPatient, OrientationOf(field.indexToWorld));
  data.Set(DCM_GridDimensions, std::vector<double>(field.region.size.begin(), field.region.size.end()));
  data.item->putAndInsertFloat64Array(DCM_GridResolution, spacing.data(), 3);
  data.item->putAndInsertFloat32Array(DCM_VectorGridData, vectors.data(), vectors.size());
  return grid.error <= RegistrationObjectTolerance
           ? ""
           : "the registration object misses the transform by up to " + Figure(grid.error, 2) + " mm between its " +
               SizeText(field.region.size) + " points, since a finer grid would be too large";
}
} // namespace

bool
IsRigid(const Chain & chain)
{
  return KnotCountOf(chain) == 0 && IsRigid(LinearPartOf(chain));
}

RegistrationObject
WriteRegistrationObject(const Execution &             execution,
                        const Chain &                 chain,
                        const Image &                 fixed,
                        const Image &                 moving,
                        const std::filesystem::path & path)
{
  const bool deforms = KnotCountOf(chain) > 0;
  NewObject  object(fixed, deforms ? UID_DeformableSpatialRegistrationStorage : UID_SpatialRegistrationStorage, "REG",
                   deforms ? "Deformable registration" : "Linear registration");
  object.IdentifyContent("REGISTRATION");
  object.data.Set(DCM_Laterality, "");
  object.ListReferences({ IsReferable(fixed) ? fixed.dicom.get() : nullptr, moving.dicom.get() });
  RegistrationObject written{ chain, {}, fixed.frameOfReference, moving.frameOfReference };
  for (const Image * image : { &fixed, &moving })
  {
    const bool isFixed = image == &fixed;
    if (deforms)
    {
      const DataSet item =
        AppendRegistration(object.data, DCM_DeformableRegistrationSequence, DCM_SourceFrameOfReferenceUID, *image);
      WriteMethod(isFixed, item);
      written.warning = isFixed ? "" : WriteDeformation(execution, chain, fixed, item);
    }
    else
    {
      const DataSet item = AppendRegistration(object.data, DCM_RegistrationSequence, DCM_FrameOfReferenceUID, *image)
                             .Append(DCM_MatrixRegistrationSequence);
      WriteMethod(isFixed, item);
      WriteMatrix(isFixed ? AffineMap() : LinearPartOf(chain).Inverse(), item.Append(DCM_MatrixSequence));
    }
  }
  written.reference = SaveInstance(object.set, 1, path);
  return written;
}
} // namespace clreg
