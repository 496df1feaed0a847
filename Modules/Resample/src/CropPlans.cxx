#include "Compute/Text.h"
#include "Crop.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
/** A CropAxis before its positions are rounded. */
struct Stretch
{
  double   first;
  double   step;
  CropAxis axis;
};

Stretch
StretchOf(double firstCorner, double secondCorner, int size, double outputs, Sampling sampling)
{
  constexpr int one = 1 << CropPositionBits;
  const double  from = firstCorner * (size - 1);
  const double  to = secondCorner * (size - 1);
  const int     direction = to < from ? -1 : 1;
  if (sampling == Sampling::Snapped)
  {
    const auto origin = static_cast<int>(std::floor(from + 0.5));
    const int  length = std::abs(static_cast<int>(std::floor(to + 0.5)) - origin) + 1;
    return { 0, length / outputs, { 0, 0, origin, direction, length, 0, one, size } };
  }
  if (sampling == Sampling::HalfPixel)
  {
    const double step = (to - from + direction) / outputs;
    return { from + (step - direction) / 2, step, { 0, 0, 0, 1, size, one / 2, one / 2, size } };
  }
  return { outputs > 1 ? from : (from + to) / 2,
           outputs > 1 ? (to - from) / (outputs - 1) : 0,
           { 0, 0, 0, 1, size, 0, 0, size } };
}

void
CheckSettings(const std::vector<ImageView> & images, std::size_t boxes, const CropSettings & settings)
{
  const Index & size = settings.size;
  if (boxes == 0 || images.empty())
  {
    throw InputError("there are no boxes");
  }
  if (boxes > MostBoxes)
  {
    throw InputError("there are more than " + std::to_string(MostBoxes) + " boxes");
  }
  if (std::min({ size[0], size[1], size[2] }) < 1 || std::max({ size[0], size[1], size[2] }) > LongestCropAxis)
  {
    throw InputError("the output size is " + SizeText(size) + ", but each axis needs 1 to " +
                     std::to_string(LongestCropAxis) + " voxels");
  }
  if (static_cast<double>(Region{ {}, size }.Count()) * static_cast<double>(boxes) * images[0].components >
      MostFilteredVoxels)
  {
    throw InputError("the crops have more than " + std::to_string(MostFilteredVoxels) + " values in all");
  }
  if (settings.interpolation != Interpolation::Linear && settings.interpolation != Interpolation::Nearest)
  {
    throw InputError("the interpolation of crops must be linear or nearest");
  }
}

std::array<Stretch, 3>
StretchesOf(const std::vector<ImageView> & images,
            const std::vector<CropBox> &   boxes,
            std::size_t                    n,
            const CropSettings &           settings)
{
  const CropBox & box = boxes[n];
  const auto refuse = [n](const std::string & cause) { throw InputError("box " + std::to_string(n) + " " + cause); };
  if (box.image >= images.size())
  {
    refuse("is in image " + std::to_string(box.image) + ", which was not given");
  }
  if (box.first == box.second)
  {
    refuse("is empty: its corners are the same");
  }
  std::array<Stretch, 3> stretches{};
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto size = static_cast<double>(images[box.image].region.size[axis]);
    for (const double corner : { box.first[axis], box.second[axis], 1.0 })
    {
      if (!(std::abs(corner) * size <= FarthestCropCorner))
      {
        refuse("has a corner that is not finite, or it or its image reaches beyond 2^21 pixels");
      }
    }
    const auto outputs = static_cast<double>(settings.size[axis]);
    stretches[axis] = StretchOf(box.first[axis], box.second[axis], static_cast<int>(size), outputs, settings.sampling);
  }
  return stretches;
}
} // namespace

std::ostream &
operator<<(std::ostream & stream, Sampling sampling)
{
  return stream << std::array{ "corners", "half-pixel", "snapped" }.at(static_cast<std::size_t>(sampling));
}

std::vector<AffineMap>
GridsOfCrops(const std::vector<ImageView> & images, const std::vector<CropBox> & boxes, const CropSettings & settings)
{
  CheckSettings(images, boxes.size(), settings);
  std::vector<AffineMap> grids;
  for (std::size_t n = 0; n < boxes.size(); ++n)
  {
    const auto stretches = StretchesOf(images, boxes, n, settings);
    AffineMap  toImage;
    for (int axis = 0; axis < 3; ++axis)
    {
      const auto & [first, step, along] = stretches[axis];
      toImage.rows[axis][axis] = settings.size[axis] == 1 || step == 0 ? 1 : along.direction * step;
      toImage.rows[axis][3] = along.origin + first;
    }
    grids.push_back(images[boxes[n].image].indexToWorld * toImage);
  }
  return grids;
}

std::vector<CropPlan>
PlanCrops(const std::vector<ImageView> & images, const std::vector<CropBox> & boxes, const CropSettings & settings)
{
  CheckSettings(images, boxes.size(), settings);
  std::vector<Offset> starts{ 0 };
  for (const ImageView & image : images)
  {
    starts.push_back(starts.back() + static_cast<Offset>(image.region.Count()));
  }
  const auto fixed = [](Stretch stretch)
  {
    stretch.axis.first = std::llround(std::ldexp(stretch.first, CropStepBits));
    stretch.axis.step = std::llround(std::ldexp(stretch.step, CropStepBits));
    return stretch.axis;
  };
  std::vector<CropPlan> plans;
  for (std::size_t n = 0; n < boxes.size(); ++n)
  {
    const auto [x, y, z] = StretchesOf(images, boxes, n, settings);
    plans.push_back({ fixed(x), fixed(y), fixed(z), starts[boxes[n].image] });
  }
  return plans;
}
} // namespace clreg
