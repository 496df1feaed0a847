#include "Images/Contrast.h"

#include "Intensity/Pointwise.h"
#include "Resample/Smooth.h"
#include "Terms/Gradient.h"

namespace clreg
{
namespace
{
constexpr double FaintSpan = 0.5;
constexpr double LeastSpan = 1e-5;
constexpr double BlurInVoxels = 2;
constexpr double OutlierShareOfLevel = 0.002;

void
Rescale(const Executor & executor, Volume & image, Interval range)
{
  const Buffer values = executor.Allocate(CountOf(image.size));
  const double span = std::max(range.high - range.low, LeastSpan);
  ChangeValues(executor, image, { CLREG_RESCALE, static_cast<float>(range.low), static_cast<float>(1 / span) }, {},
               values);
  image.values = values;
}
} // namespace

Pair
Stretched(Pair pair, int shrink)
{
  for (PreparedImage * image : { &pair.fixed, &pair.moving })
  {
    ImageLevel &  level = image->levels.at(shrink);
    const Summary summary = Summarize(pair.executor, level.image, level.mask);
    if (summary.count > 0 && summary.maximum - summary.minimum < FaintSpan)
    {
      Rescale(pair.executor, level.image, { summary.minimum, summary.maximum });
    }
  }
  return pair;
}

Pair
WithoutShading(Pair pair, int shrink)
{
  const Executor & executor = pair.executor;
  for (PreparedImage * image : { &pair.fixed, &pair.moving })
  {
    ImageLevel & level = image->levels.at(shrink);
    Vector       sigmas = level.image.indexToWorld.Scales();
    for (int axis = 0; axis < 3; ++axis)
    {
      sigmas[axis] = image->lengths[axis] > 0 ? BlurInVoxels * shrink * image->spacing / sigmas[axis] : 0;
    }
    const Volume detail = Smooth(executor, level.image, sigmas);
    AddWeighted(executor, detail.values, -1, level.image.values, 1, static_cast<int>(CountOf(detail.size)));
    level.image = detail;
    Rescale(executor, level.image,
            RobustRange(executor, detail, level.mask, Summarize(executor, detail, level.mask), OutlierShareOfLevel));
  }
  return pair;
}
} // namespace clreg
