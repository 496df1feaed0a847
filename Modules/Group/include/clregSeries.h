#ifndef clregSeries_h
#define clregSeries_h

#include "clregGroup.h"

// Motion correction; see docs/series.md.
namespace clreg
{
struct SeriesSettings
{
  TransformKind               transform = TransformKind::Rigid;
  std::optional<std::size_t>  referenceVolume{}; ///< With neither, the volumes' mean in their mean position.
  std::optional<ImageView>    referenceImage{};
  std::vector<double>         bValues{}; ///< If known, they tell which volumes have one contrast.
  Interpolation               interpolation = Interpolation::Linear;
  double                      outside = 0;
  std::function<void(double)> onProgress{};
};

struct SeriesReport : GroupReport
{
  std::vector<AffineMap> motions; ///< Each volume's linear fit, before any deformation.
};

/** The volumes share one grid and type. `placeOf` is asked, in order, where each corrected volume goes. */
SeriesReport
CorrectSeries(const Execution &                              execution,
              const ImageGroup &                             volumes,
              const SeriesSettings &                         settings,
              const std::function<OutputView(std::size_t)> & placeOf);

/** The 2-D grid of a stack's slices. Where they are not axial, it has their spacing alone. */
AffineMap
FrameGridOf(const AffineMap & stackToWorld);

/** A motion as the shift of `centre` in millimetres, and turns about x, y and z in radians, which act in that order. */
std::array<double, 6>
MotionParameters(const AffineMap & motion, const Vector & centre);

/** A diffusion direction in FSL's convention on the series' grid, as it is on the corrected grid. */
Vector
RotatedDirection(const Vector &    direction,
                 const AffineMap & motion,
                 const AffineMap & seriesGrid,
                 const AffineMap & correctedGrid);
} // namespace clreg

#endif
