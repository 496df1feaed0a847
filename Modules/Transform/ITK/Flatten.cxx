#include "itkAffineTransform.h"
#include "itkBSplineSmoothingOnUpdateDisplacementFieldTransform.h"
#include "itkBSplineTransform.h"
#include "itkCLImageViews.h"
#include "itkCLTransformChain.h"
#include "itkCenteredAffineTransform.h"
#include "itkCenteredEuler3DTransform.h"
#include "itkCenteredRigid2DTransform.h"
#include "itkCenteredSimilarity2DTransform.h"
#include "itkComposeScaleSkewVersor3DTransform.h"
#include "itkEuler2DTransform.h"
#include "itkFixedCenterOfRotationAffineTransform.h"
#include "itkGaussianSmoothingOnUpdateDisplacementFieldTransform.h"
#include "itkIdentityTransform.h"
#include "itkQuaternionRigidTransform.h"
#include "itkScaleLogarithmicTransform.h"
#include "itkScaleSkewVersor3DTransform.h"
#include "itkScaleTransform.h"
#include "itkScaleVersor3DTransform.h"
#include "itkSimilarity3DTransform.h"
#include "itkTranslationTransform.h"

#include <algorithm>

namespace clreg
{
namespace
{
template <typename... TClasses>
bool
IsOneOf(const std::type_info & type)
{
  return ((type == typeid(TClasses)) || ...);
}

template <typename T, unsigned int VDimension>
bool
IsStockMatrixTransform(const std::type_info & type)
{
  using namespace itk;
  return IsOneOf<MatrixOffsetTransformBase<T, VDimension, VDimension>, AffineTransform<T, VDimension>,
                 CenteredAffineTransform<T, VDimension>, Rigid2DTransform<T>, Euler2DTransform<T>,
                 CenteredRigid2DTransform<T>, Similarity2DTransform<T>, CenteredSimilarity2DTransform<T>,
                 Euler3DTransform<T>, CenteredEuler3DTransform<T>, QuaternionRigidTransform<T>, VersorTransform<T>,
                 VersorRigid3DTransform<T>, Similarity3DTransform<T>, ScaleVersor3DTransform<T>,
                 ScaleSkewVersor3DTransform<T>, ComposeScaleSkewVersor3DTransform<T>, Rigid3DTransform<T>,
                 ScalableAffineTransform<T, VDimension>, FixedCenterOfRotationAffineTransform<T, VDimension>>(type);
}

template <typename T, unsigned int VDimension>
AffineMap
MapOf(const itk::Matrix<T, VDimension, VDimension> & matrix, const itk::Vector<T, VDimension> & offset)
{
  AffineMap map;
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    std::copy_n(matrix[row], VDimension, map.rows[row].begin());
    map.rows[row][3] = offset[row];
  }
  return map;
}

void
Append(const AffineMap & map, FlatTransform & flat)
{
  flat.chain.emplace_back(map);
  if (!map.IsInvertible())
  {
    flat.refusal = "a linear transform is singular or not finite";
  }
}

template <typename T, unsigned int VDimension, unsigned int VOrder>
void
Append(const itk::BSplineTransform<T, VDimension, VOrder> & transform, FlatTransform & flat)
{
  const auto & controlPoints = *transform.GetCoefficientImages()[0];
  Spline       spline{ IndexToWorldOf<VDimension>(controlPoints), { 1, 1, 1 }, {}, VOrder };
  std::copy_n(controlPoints.GetLargestPossibleRegion().GetSize().begin(), VDimension, spline.size.begin());
  const auto & parameters = transform.GetParameters();
  if (*std::min_element(spline.size.begin(), spline.size.begin() + VDimension) <= VOrder ||
      parameters.size() != VDimension * spline.KnotCount() || !spline.knotToWorld.IsInvertible() ||
      !std::all_of(parameters.begin(), parameters.end(), [](T value) { return std::isfinite(value); }))
  {
    flat.refusal = "a B-spline's grid or coefficients are missing or not finite";
    return;
  }
  if constexpr (std::is_same_v<T, double>)
  {
    spline.coefficients = { std::make_shared<itk::Object::ConstPointer>(&transform), parameters.data_block() };
  }
  else
  {
    const auto widened = std::make_shared<std::vector<double>>(parameters.begin(), parameters.end());
    spline.coefficients = { widened, widened->data() };
  }
  const auto isInside = [&controlPoints, size = spline.size](const Vector & place)
  {
    itk::Point<T, VDimension> point;
    std::copy_n(place.begin(), VDimension, point.begin());
    itk::ContinuousIndex<T, VDimension> index;
    static_cast<void>(controlPoints.TransformPhysicalPointToContinuousIndex(point, index));
    return std::equal(index.begin(), index.end(), size.begin(),
                      [](T at, std::int64_t length)
                      { return 2 * at >= VOrder - 1 && 2 * at <= static_cast<T>(2 * length - 1 - VOrder); });
  };
  flat.isInsideSpline = flat.chain.empty() ? isInside : std::function<bool(const Vector &)>();
  flat.chain.emplace_back(spline);
}

template <typename T, unsigned int VDimension>
void
Append(const itk::DisplacementFieldTransform<T, VDimension> & transform, FlatTransform & flat)
{
  using Field = typename itk::DisplacementFieldTransform<T, VDimension>::DisplacementFieldType;
  const Field * field = transform.GetDisplacementField();
  const auto *  interpolator = transform.GetInterpolator();
  if (field == nullptr || field->GetBufferedRegion().GetNumberOfPixels() == 0 ||
      !IndexToWorldOf<VDimension>(*field).IsInvertible())
  {
    flat.refusal = "a displacement field is missing or empty, or its grid is not finite";
  }
  else if (interpolator == nullptr ||
           typeid(*interpolator) != typeid(itk::VectorLinearInterpolateImageFunction<Field, T>) ||
           interpolator->GetInputImage() != field)
  {
    flat.refusal = "a displacement field's interpolator is not the stock linear one";
  }
  else
  {
    flat.chain.emplace_back(DisplacementField{ ViewOf(*field), std::make_shared<itk::Object::ConstPointer>(field) });
  }
}

template <unsigned int VOrder, typename T, unsigned int VDimension>
bool
AppendIfBSpline(const itk::Transform<T, VDimension, VDimension> & transform, FlatTransform & flat)
{
  using BSpline = itk::BSplineTransform<T, VDimension, VOrder>;
  const bool matches = typeid(transform) == typeid(BSpline);
  if (matches)
  {
    Append(static_cast<const BSpline &>(transform), flat);
  }
  return matches;
}

template <typename T, unsigned int VDimension>
void
AppendAny(const itk::Transform<T, VDimension, VDimension> & transform, FlatTransform & flat)
{
  using Composite = itk::CompositeTransform<T, VDimension>;
  using Translation = itk::TranslationTransform<T, VDimension>;
  using Scale = itk::ScaleTransform<T, VDimension>;
  using Field = itk::DisplacementFieldTransform<T, VDimension>;
  const std::type_info & type = typeid(transform);
  if (AppendIfBSpline<1>(transform, flat) || AppendIfBSpline<2>(transform, flat) || AppendIfBSpline<3>(transform, flat))
  {
    return;
  }
  if (type == typeid(Composite))
  {
    const auto & queue = static_cast<const Composite &>(transform).GetTransformQueue();
    std::for_each(queue.rbegin(), queue.rend(), [&flat](const auto & part) { AppendAny(*part, flat); });
  }
  else if (IsOneOf<Field, itk::GaussianSmoothingOnUpdateDisplacementFieldTransform<T, VDimension>,
                   itk::BSplineSmoothingOnUpdateDisplacementFieldTransform<T, VDimension>>(type))
  {
    Append(static_cast<const Field &>(transform), flat);
  }
  else if (type == typeid(Translation))
  {
    itk::Matrix<T, VDimension, VDimension> identity;
    identity.SetIdentity();
    Append(MapOf(identity, static_cast<const Translation &>(transform).GetOffset()), flat);
  }
  else if (IsOneOf<Scale, itk::ScaleLogarithmicTransform<T, VDimension>>(type))
  {
    const auto & scale = static_cast<const Scale &>(transform);
    AffineMap    map;
    for (unsigned int axis = 0; axis < VDimension; ++axis)
    {
      map.rows[axis][axis] = scale.GetScale()[axis];
      map.rows[axis][3] = (1 - map.rows[axis][axis]) * scale.GetCenter()[axis];
    }
    Append(map, flat);
  }
  else if (IsStockMatrixTransform<T, VDimension>(type))
  {
    const auto & linear = static_cast<const itk::MatrixOffsetTransformBase<T, VDimension, VDimension> &>(transform);
    Append(MapOf(linear.GetMatrix(), linear.GetOffset()), flat);
  }
  else if (type != typeid(itk::IdentityTransform<T, VDimension>))
  {
    flat.refusal = std::string("this ") + transform.GetNameOfClass() +
                   " is not a stock linear transform, B-spline of order 1 to 3 or displacement field";
  }
}
} // namespace

template <typename TParameter, unsigned int VDimension>
FlatTransform
Flatten(const itk::Transform<TParameter, VDimension, VDimension> & transform)
{
  FlatTransform flat;
  AppendAny(transform, flat);
  if (KnotCountOf(flat.chain) > MostChainKnots)
  {
    flat.refusal = "the transform has more than 2^28 B-spline control points and field voxels";
  }
  return flat;
}

template FlatTransform
Flatten(const itk::Transform<float, 1, 1> &);
template FlatTransform
Flatten(const itk::Transform<double, 1, 1> &);
template FlatTransform
Flatten(const itk::Transform<float, 2, 2> &);
template FlatTransform
Flatten(const itk::Transform<float, 3, 3> &);
template FlatTransform
Flatten(const itk::Transform<double, 2, 2> &);
template FlatTransform
Flatten(const itk::Transform<double, 3, 3> &);
} // namespace clreg
