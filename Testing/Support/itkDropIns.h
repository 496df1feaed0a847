#ifndef itkDropIns_h
#define itkDropIns_h

#include "Tolerances.h"
#include "itkTestTransforms.h"

// For comparing a drop-in with its stock class.
namespace clreg::testing
{
/** The stock class for Backend::ITK. */
template <typename TDropIn>
typename TDropIn::Superclass::Pointer
NewOn(Backend backend)
{
  if (backend == Backend::ITK)
  {
    return TDropIn::Superclass::New();
  }
  const auto ours = TDropIn::New();
  ours->SetBackend(backend);
  return ours;
}

/** Has `run` set up and update each class, and checks where the drop-in ran. Returns ours, and then the stock one. */
template <typename TDropIn, typename TRun>
auto
RunBoth(Backend backend, TRun && run, std::optional<Backend> expected = {})
{
  const auto ours = NewOn<TDropIn>(backend);
  const auto stock = NewOn<TDropIn>(Backend::ITK);
  run(*ours);
  run(*stock);
  const auto & selector = static_cast<const TDropIn &>(*ours);
  EXPECT_EQ(selector.GetBackendUsed(), expected.value_or(backend)) << selector.GetFallbackReason();
  EXPECT_EQ(selector.GetFallbackReason().empty(), expected != Backend::ITK);
  return std::pair(ours, stock);
}

/** Waves up to `largest` long, which fold nowhere. */
template <typename TField>
typename TField::Pointer
WavyField(std::mt19937 & random, Extent size, const AffineMap & grid, double largest)
{
  auto         field = NoiseOn<TField>(random, size, grid, 0, 0, TField::ImageDimension);
  const double phase = Draw(random, 0, 50);
  auto *       values = static_cast<ComponentTypeOf<TField> *>(ViewOf(*field).pixels);
  for (std::ptrdiff_t n = 0; n < CountOf(size) * TField::ImageDimension; ++n)
  {
    const Vector p = grid(IndexAt(size, n / TField::ImageDimension));
    const double shift = phase + 11.0 * static_cast<double>(n % TField::ImageDimension);
    values[n] =
      static_cast<ComponentTypeOf<TField>>(2 * largest * (Texture({ p[0] + shift, p[1] - shift, p[2] }) - 0.5));
  }
  return field;
}

/** In voxels of the finest spacing. Also fails if the stock field is too small for that to mean anything. */
template <typename TField>
::testing::AssertionResult
SameField(const TField * actual, const TField * expected, double voxels)
{
  const double tolerance = voxels * expected->GetSpacing().GetVnlVector().min_value();
  const auto   values = ComponentsOf(expected);
  if (actual->GetBufferedRegion() != expected->GetBufferedRegion() || actual->GetOrigin() != expected->GetOrigin() ||
      *std::max_element(values.begin(), values.end()) < 20 * tolerance)
  {
    return ::testing::AssertionFailure() << "the grids differ, or the field hardly moves";
  }
  return AllNear(ComponentsOf(actual), values, tolerance);
}
} // namespace clreg::testing

#endif
