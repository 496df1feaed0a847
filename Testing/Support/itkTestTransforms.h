#ifndef itkTestTransforms_h
#define itkTestTransforms_h

#include "itkDisplacementFieldTransform.h"
#include "itkTestImages.h"

// Seeded stock images and transforms of any dimension.
namespace clreg::testing
{
inline double
Draw(std::mt19937 & random, double low, double high)
{
  return std::uniform_real_distribution(low, high)(random);
}

/** Rotated about an axis that the dimension allows, with the world's origin near its centre. */
inline AffineMap
ObliqueGrid(std::mt19937 & random, unsigned int dimension, Extent size)
{
  const Vector axis = dimension == 3 ? Vector{ Draw(random, -1, 1), Draw(random, -1, 1), 1 } : Vector{ 0, 0, 1 };
  const Vector spacing{ Draw(random, 0.6, 1.2), dimension > 1 ? Draw(random, 0.8, 1.6) : 1,
                        dimension > 2 ? Draw(random, 1, 2.5) : 1 };
  return Rotation(dimension > 1 ? Draw(random, -40, 40) : 0, axis) * Centred(size, spacing);
}

/** Keeps the voxels where they are in the world. */
template <typename TImage>
void
StartAt(TImage & image, const Index & start)
{
  typename TImage::IndexType index;
  typename TImage::IndexType opposite;
  for (unsigned int axis = 0; axis < TImage::ImageDimension; ++axis)
  {
    index[axis] = start[axis];
    opposite[axis] = image.GetBufferedRegion().GetIndex(axis) - start[axis];
  }
  typename TImage::PointType origin;
  image.TransformIndexToPhysicalPoint(opposite, origin);
  image.SetOrigin(origin);
  image.SetRegions({ index, image.GetBufferedRegion().GetSize() });
}

template <typename TImage>
typename TImage::Pointer
NoiseOn(
  std::mt19937 & random, Extent size, const AffineMap & grid, double low, double high, unsigned int components = 1)
{
  auto       image = TImage::New();
  const auto geometry = Paint<itk::Image<char, TImage::ImageDimension>>(size, grid, [](const Vector &) { return 0; });
  image->CopyInformation(geometry);
  image->SetRegions(geometry->GetBufferedRegion());
  image->SetNumberOfComponentsPerPixel(components);
  image->Allocate();
  const OutputView view = ViewOf(*image);
  std::generate_n(static_cast<ComponentTypeOf<TImage> *>(view.pixels), view.region.Count() * view.components,
                  [&] { return static_cast<ComponentTypeOf<TImage>>(Draw(random, low, high)); });
  return image;
}

/** Every component of every buffered pixel. */
template <typename TImage>
std::vector<ComponentTypeOf<TImage>>
ComponentsOf(const TImage * image)
{
  const ImageView view = ViewOf(*image);
  const auto *    first = static_cast<const ComponentTypeOf<TImage> *>(view.pixels);
  return { first, first + view.region.Count() * view.components };
}

template <typename TTransform>
void
Perturb(std::mt19937 & random, TTransform & transform, double largest)
{
  auto parameters = transform.GetParameters();
  for (auto & parameter : parameters)
  {
    parameter += Draw(random, -largest, largest);
  }
  transform.SetParametersByValue(parameters);
}

template <unsigned int VDimension, typename T = double>
auto
AnyAffine(std::mt19937 & random)
{
  auto affine = itk::AffineTransform<T, VDimension>::New();
  affine->SetCenter(itk::Point<T, VDimension>(0.7));
  Perturb(random, *affine, 0.12);
  affine->Translate(itk::Vector<T, VDimension>(Draw(random, -1, 1)));
  return affine;
}

/** Its domain is the image's box of voxel centres, grown by `margin` voxels. */
template <unsigned int VOrder, typename T = double, unsigned int VDimension>
auto
AnySpline(std::mt19937 &                     random,
          const itk::ImageBase<VDimension> & over,
          unsigned int                       mesh,
          double                             largest,
          double                             margin = 0.31)
{
  using Stock = itk::BSplineTransform<T, VDimension, VOrder>;
  auto                                   spline = Stock::New();
  typename Stock::PhysicalDimensionsType lengths;
  typename Stock::OriginType             origin;
  const Vector                           corner = IndexToWorldOf(over)({ -margin, -margin, -margin });
  for (unsigned int axis = 0; axis < VDimension; ++axis)
  {
    lengths[axis] = over.GetSpacing()[axis] * (over.GetLargestPossibleRegion().GetSize(axis) - 1 + 2 * margin);
    origin[axis] = corner[axis];
  }
  spline->SetTransformDomainOrigin(origin);
  spline->SetTransformDomainDirection(over.GetDirection());
  spline->SetTransformDomainPhysicalDimensions(lengths);
  spline->SetTransformDomainMeshSize(Stock::MeshSizeType::Filled(mesh));
  spline->SetIdentity();
  Perturb(random, *spline, largest);
  return spline;
}

template <unsigned int VDimension, typename T = double>
auto
AnyField(std::mt19937 & random, Extent size, const AffineMap & grid, double largest, const Index & start = {})
{
  using Stock = itk::DisplacementFieldTransform<T, VDimension>;
  const auto vectors = NoiseOn<typename Stock::DisplacementFieldType>(random, size, grid, -largest, largest);
  StartAt(*vectors, start);
  auto field = Stock::New();
  field->SetDisplacementField(vectors);
  return field;
}

inline constexpr int TransformKindCount = 6;

/** Affine, B-splines of orders 1 to 3, a field, and a nest of composites of them. */
template <typename T = double, unsigned int VDimension>
typename itk::Transform<T, VDimension, VDimension>::Pointer
AnyTransform(std::mt19937 & random, const itk::ImageBase<VDimension> & over, int kind)
{
  const Extent fieldSize{ 9, VDimension > 1 ? 8 : 1, VDimension > 2 ? 7 : 1 };
  const auto   mesh = static_cast<unsigned int>(Draw(random, 1, 5));
  switch (kind)
  {
    case 0:
      return AnyAffine<VDimension, T>(random);
    case 1:
      return AnySpline<1, T>(random, over, mesh, 1.5);
    case 2:
      return AnySpline<2, T>(random, over, mesh, 1.5, -1.2);
    case 3:
      return AnySpline<3, T>(random, over, mesh, 2);
    case 4:
      return AnyField<VDimension, T>(random, fieldSize,
                                     ObliqueGrid(random, VDimension, fieldSize) *
                                       AffineMap::Scaling({ 1.7, VDimension > 1 ? 1.7 : 1, 1 }),
                                     0.6, { -4, 2, 7 });
    default:
      const auto inner = itk::CompositeTransform<T, VDimension>::New();
      const auto outer = itk::CompositeTransform<T, VDimension>::New();
      for (const int part : { 4, 0, 2, 3 })
      {
        (part % 4 == 0 ? inner : outer)->AddTransform(AnyTransform<T>(random, over, part));
      }
      outer->AddTransform(inner);
      return outer;
  }
}
} // namespace clreg::testing

#endif
