#include "Transforms/ItkTransforms.h"

#include "IO/Axes.h"
#include "clregErrors.h"

#include <cmath>
#include <regex>

namespace clreg
{
namespace
{
// The parts of each linear class's parameters, in order.
//   M  the whole matrix     S  one scale                   +  scales that are added to the diagonal
//   A  Euler angles         D  a scale for each axis       K  skews that are added to the other entries
//   V  a versor             L  their logarithms            C  the centre
//   Q  a quaternion         U  skews above the diagonal    T  the translation
const std::map<std::string, std::string> ItkLayouts{ { "Identity", "" },
                                                     { "Translation", "T" },
                                                     { "Affine", "MT" },
                                                     { "ScalableAffine", "MT" },
                                                     { "FixedCenterOfRotationAffine", "MT" },
                                                     { "MatrixOffset", "MT" },
                                                     { "Rigid3D", "MT" },
                                                     { "CenteredAffine", "MCT" },
                                                     { "Rigid2D", "AT" },
                                                     { "Euler2D", "AT" },
                                                     { "Euler3D", "AT" },
                                                     { "CenteredRigid2D", "ACT" },
                                                     { "CenteredEuler3D", "ACT" },
                                                     { "Similarity2D", "SAT" },
                                                     { "CenteredSimilarity2D", "SACT" },
                                                     { "Versor", "V" },
                                                     { "VersorRigid3D", "VT" },
                                                     { "QuaternionRigid", "QT" },
                                                     { "Similarity3D", "VTS" },
                                                     { "ScaleVersor3D", "VT+" },
                                                     { "ScaleSkewVersor3D", "VT+K" },
                                                     { "ComposeScaleSkewVersor3D", "VTDU" },
                                                     { "Scale", "D" },
                                                     { "ScaleLogarithmic", "L" } };

struct ItkNumbers
{
  const std::vector<double> & all;
  std::size_t                 taken = 0;

  double
  Next()
  {
    return taken < all.size() ? all[taken++] : throw InputError("a transform has too few parameters");
  }

  Vector
  Next(int count, double rest = 0)
  {
    return { Next(), Next(), count > 2 ? Next() : rest };
  }

  AffineMap
  NextMatrix(int dimension)
  {
    const std::array rows{ Next(dimension), Next(dimension), dimension > 2 ? Next(3) : Vector{ 0, 0, 1 } };
    return MapOfColumns(rows[0], rows[1], rows[2]).Transposed();
  }
};

// `matrix` with the next part of a layout.
AffineMap
WithPart(AffineMap matrix, char part, ItkNumbers & numbers, int dimension, bool isZyx)
{
  if (part == '+' || part == 'K')
  {
    for (int entry = 0; entry < 9; ++entry)
    {
      const bool isDiagonal = entry % 4 == 0;
      matrix.rows[entry / 3][entry % 3] += isDiagonal != (part == '+') ? 0 : numbers.Next() - (isDiagonal ? 1 : 0);
    }
    return matrix;
  }
  if (part == 'M' || part == 'S' || (part == 'A' && dimension == 2))
  {
    const double x = part == 'M' ? 0 : numbers.Next();
    return matrix * (part == 'M'   ? numbers.NextMatrix(dimension)
                     : part == 'A' ? RotationAbout(2, x)
                                   : AffineMap::Scaling({ x, x, dimension > 2 ? x : 1 }));
  }
  const Vector v = numbers.Next(dimension, part == 'D' ? 1 : 0);
  switch (part)
  {
    case 'A':
      return RotationAbout(2, v[2]) * (isZyx ? RotationAbout(1, v[1]) * RotationAbout(0, v[0])
                                             : RotationAbout(0, v[0]) * RotationAbout(1, v[1]));
    case 'V':
      return RotationOfVersor(v);
    case 'Q':
    {
      const double real = numbers.Next();
      const double norm = std::copysign(std::hypot(real, std::hypot(v[0], v[1], v[2])), real);
      return RotationOfVersor({ v[0] / norm, v[1] / norm, v[2] / norm }) *
             AffineMap::Scaling({ norm * norm, norm * norm, norm * norm });
    }
    case 'U':
      return matrix * MapOfColumns({ 1, 0, 0 }, { v[0], 1, 0 }, { v[1], v[2], 1 });
    default:
      return matrix * AffineMap::Scaling(part == 'D' ? v : Vector{ std::exp(v[0]), std::exp(v[1]), std::exp(v[2]) });
  }
}

// The fixed parameters are the centre and, for Euler angles, their order.
AffineMap
LinearStepOf(const ItkRecord & record, const std::string & layout, int dimension)
{
  const std::vector<double> & fixed = record.fixedParameters;
  const bool                  mayLackCentre = layout.size() < 2 || layout.find('C') != std::string::npos;
  Vector                      centre = mayLackCentre && fixed.empty() ? Vector{} : ItkNumbers{ fixed }.Next(dimension);
  Vector                      shift{};
  AffineMap                   matrix;
  ItkNumbers                  numbers{ record.parameters };
  for (const char part : layout)
  {
    if (part == 'C' || part == 'T')
    {
      (part == 'C' ? centre : shift) = numbers.Next(dimension);
      continue;
    }
    matrix = WithPart(matrix, part, numbers, dimension, fixed.size() > 3 && fixed[3] != 0);
  }
  matrix =
    AffineMap::Translation(shift) * AffineMap::Translation(centre) * matrix * AffineMap::Translation(centre).Inverse();
  if (!matrix.IsInvertible() || numbers.taken < record.parameters.size())
  {
    throw InputError("a linear transform is singular or not finite, or has too many parameters");
  }
  return matrix;
}

// The fixed parameters are the grid's size, origin, spacing and direction. A field has the order 0.
Chain::value_type
DeformationOf(ItkRecord record, int dimension, int order)
{
  ItkNumbers       numbers{ record.fixedParameters };
  const std::array parts{ numbers.Next(dimension, 1), numbers.Next(dimension), numbers.Next(dimension, 1) };
  const AffineMap  grid =
    AffineMap::Translation(parts[1]) * numbers.NextMatrix(dimension) * AffineMap::Scaling(parts[2]);
  const auto values = std::make_shared<std::vector<double>>(std::move(record.parameters));
  const auto isSound = [&](double count) { return count > order && count == std::floor(count); };
  if (!std::all_of(parts[0].begin(), parts[0].begin() + dimension, isSound) || !grid.IsInvertible() ||
      dimension * parts[0][0] * parts[0][1] * parts[0][2] != static_cast<double>(values->size()) ||
      !std::all_of(values->begin(), values->end(), [](double value) { return std::isfinite(value); }))
  {
    throw InputError("a B-spline's or a field's grid or parameters are missing or not finite");
  }
  Index size{};
  std::copy(parts[0].begin(), parts[0].end(), size.begin());
  if (order > 0)
  {
    return Spline{ grid, size, { values, values->data() }, order };
  }
  return DisplacementField{ { values->data(), PixelType::Float64, { {}, size }, grid, dimension }, values };
}

void
AppendRows(const AffineMap & matrix, int dimension, std::vector<double> & numbers)
{
  for (int row = 0; row < dimension; ++row)
  {
    numbers.insert(numbers.end(), matrix.rows[row].begin(), matrix.rows[row].begin() + dimension);
  }
}

std::vector<double>
FixedParametersOf(const AffineMap & grid, const Index & size, int dimension)
{
  std::vector<double> numbers(size.begin(), size.begin() + dimension);
  const Vector        spacing = grid.Scales();
  for (const Vector & part : { grid({}), spacing })
  {
    numbers.insert(numbers.end(), part.begin(), part.begin() + dimension);
  }
  AppendRows(grid * AffineMap::Scaling(spacing).Inverse(), dimension, numbers);
  return numbers;
}
} // namespace

StoredTransform
TransformOfRecords(ItkRecords records)
{
  if (records.empty() || (records.size() > 1 && records[0].type.rfind("CompositeTransform_", 0) != 0))
  {
    throw InputError("holds " + std::to_string(records.size()) + " transforms, not one or one composite");
  }
  StoredTransform transform;
  for (ItkRecord & record : records)
  {
    static const std::regex form(R"((\w+)Transform(?:Base)?_(?:double|float)_([23])_\2(?:_([123]))?)");
    const std::string       type = record.type.substr(0, 80);
    std::smatch             parts;
    if (!std::regex_match(type, parts, form) || (transform.dimension > 0 && std::stoi(parts[2]) != transform.dimension))
    {
      throw InputError("is not a 2-D or 3-D transform, but '" + type + "'");
    }
    const int         dimension = transform.dimension = std::stoi(parts[2]);
    const std::string name = parts[1];
    Chain &           chain = transform.chain;
    if (name == "BSpline" || name.find("DisplacementField") != std::string::npos)
    {
      const int order = name != "BSpline" ? 0 : parts[3].matched ? std::stoi(parts[3]) : 3;
      chain.insert(chain.begin(), DeformationOf(std::move(record), dimension, order));
    }
    else if (ItkLayouts.count(name) > 0)
    {
      chain.insert(chain.begin(), LinearStepOf(record, ItkLayouts.at(name), dimension));
    }
    else if (name != "Composite" || &record != records.data())
    {
      throw InputError("its " + name + "Transform is not a stock linear transform, B-spline or displacement field");
    }
  }
  return KnotCountOf(transform.chain) <= MostChainKnots
           ? transform
           : throw InputError("has more than 2^28 B-spline control points and field voxels");
}

ItkRecords
RecordsOf(const StoredTransform & transform)
{
  const int         dimension = transform.dimension;
  const std::string suffix = dimension == 2 ? "Transform_double_2_2" : "Transform_double_3_3";
  ItkRecords        records{ { "Composite" + suffix } };
  for (auto step = transform.chain.rbegin(); step != transform.chain.rend(); ++step)
  {
    if (const auto * spline = std::get_if<Spline>(&*step))
    {
      const double * first = spline->coefficients.get();
      records.push_back({ "BSpline" + suffix + (spline->order < 3 ? '_' + std::to_string(spline->order) : ""),
                          { first, first + dimension * spline->KnotCount() },
                          FixedParametersOf(spline->knotToWorld, spline->size, dimension) });
    }
    else if (const auto * field = std::get_if<DisplacementField>(&*step))
    {
      const ImageView & view = field->vectors;
      const auto        widened = [&](auto pixel)
      {
        const auto * first = static_cast<const decltype(pixel) *>(view.pixels);
        return std::vector<double>(first, first + dimension * view.region.Count());
      };
      records.push_back({ "DisplacementField" + suffix, view.type == PixelType::Float32 ? widened(0.0F) : widened(0.0),
                          FixedParametersOf(view.BufferToWorld(), view.region.size, dimension) });
    }
    else
    {
      const Vector offset = std::get<AffineMap>(*step)({});
      records.push_back({ "Affine" + suffix, {}, std::vector<double>(dimension) });
      AppendRows(std::get<AffineMap>(*step), dimension, records.back().parameters);
      records.back().parameters.insert(records.back().parameters.end(), offset.begin(), offset.begin() + dimension);
    }
  }
  return records;
}
} // namespace clreg
