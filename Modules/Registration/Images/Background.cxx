#include "Images/PreparedImage.h"
#include "Images/ValueRange.h"
#include "Intensity/Pointwise.h"
#include "Resample/Warp.h"

#include <cmath>

namespace clreg
{
double
BackgroundOf(const Execution & execution, const ImageView & image)
{
  constexpr double mostVoxels = 0x1p28; // A larger image is thinned out.
  const Executor   host(nullptr, execution.threads, execution.checkpoint);
  const auto       thinning =
    static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(image.region.Count()) / mostVoxels)));
  std::vector<float> thinned;
  ImageView          view = image;
  if (thinning > 1)
  {
    const Index & size = image.region.size;
    const Region  region{ {}, { (size[0] - 1) / thinning + 1, (size[1] - 1) / thinning + 1, size[2] } };
    const auto    step = static_cast<double>(thinning);
    thinned.resize(region.Count());
    view = { thinned.data(), PixelType::Float32, region,
             image.BufferToWorld() * AffineMap::Scaling({ step, step, 1 }) };
    ResampleOn(host, image, {}, { thinned.data(), view.type, region, view.indexToWorld },
               { Interpolation::Nearest, true, {} });
  }
  const Volume  padded = ToFloat(host, view);
  const Volume  values = WithoutPadding(host, padded, PaddingOf(host, padded));
  const Summary summary = Summarize(host, values, {});
  if (summary.count == 0 || summary.minimum == summary.maximum)
  {
    return 0;
  }
  // Only a bright ground needs the pyramid, on which its border is judged.
  const ValueRange range = ValueRangeOf(host, values, {}, summary);
  return range.brightGround ? PreparedImage(host, { view, {}, "the image", {} }).background : range.darkGround;
}
} // namespace clreg
