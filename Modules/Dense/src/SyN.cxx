#include "clregSyN.h"

#include "FieldGrid.h"
#include "Intensity/Pointwise.h"
#include "Iterate.h"
#include "Metric/GridMetric.h"
#include "Resample/Warp.h"

namespace clreg
{
namespace
{
/** The fixed or the moving images, and their way to the middle. */
class SyNSide
{
public:
  SyNSide(const FieldGrid & grid, const SyNSetup & setup, int side)
    : fields{ grid.Load(setup.fields[side].toMiddle), grid.Load(setup.fields[side].fromMiddle) }
    , m_Grid(grid)
    , m_Chain(Pack<float>(grid.executor, setup.initial[side]))
    , m_FirstVector(m_Chain.controlPoints ? MakeRoom(grid.executor, m_Chain, CountOf(grid.size)) : 0)
  {
    m_Chain.steps.insert(m_Chain.steps.begin(),
                         SplineLayout{ grid.indexToWorld, grid.size, m_FirstVector, FieldOrder });
    for (const SyNChannel & channel : setup.channels)
    {
      const Mask & mask = channel.masks[side];
      m_Images.push_back(ToFloat(grid.executor, channel.images[side]));
      m_Masks.push_back(mask ? ToFloat(grid.executor, *mask) : Volume());
    }
  }

  /** Each channel's image and mask. */
  std::vector<MaskedVolume>
  InMiddle()
  {
    if (m_FirstVector > 0)
    {
      m_Grid.executor.Copy(m_Chain.controlPoints, m_FirstVector * sizeof(Quad), fields.fromMiddle,
                           CountOf(m_Grid.size) * sizeof(Quad));
    }
    else
    {
      m_Chain.controlPoints = fields.fromMiddle;
    }
    std::vector<MaskedVolume> warped(m_Images.size());
    for (std::size_t n = 0; n < warped.size(); ++n)
    {
      warped[n] = { { Warped(m_Images[n], Interpolation::Linear), m_Grid.size, m_Grid.indexToWorld },
                    m_Masks[n].values ? Warped(m_Masks[n], Interpolation::Nearest) : Buffer() };
    }
    return warped;
  }

  SyNFields<Buffer> fields;

private:
  Buffer
  Warped(const Volume & image, Interpolation interpolation) const
  {
    const PixelBuffer warped = AllocatePixels(m_Grid.executor, PixelType::Float32, { {}, IndexOf(m_Grid.size) });
    Warp(m_Grid.executor, { image.values, PixelType::Float32, { {}, IndexOf(image.size) } },
         Compile<float>(m_Chain, m_Grid.indexToWorld, image.indexToWorld.Inverse()), warped,
         { interpolation, true, {} });
    return warped.pixels;
  }

  const FieldGrid &   m_Grid;
  PackedChain         m_Chain;
  int                 m_FirstVector; // Of the field, after the initial transform's control points.
  std::vector<Volume> m_Images;
  std::vector<Volume> m_Masks;
};

class SyNLevel
{
public:
  SyNLevel(const Executor & executor, const SyNSetup & setup)
    : m_Setup(setup)
    , m_Grid(executor, setup.fields[0].toMiddle, setup.dimension, setup.firstIndex)
    , m_Sides{ { { m_Grid, setup, 0 }, { m_Grid, setup, 1 } } }
    , m_MetricMasks(setup.channels.size())
  {
    m_Progress.readFields = [this](int side, const SyNFields<OutputView> & fields)
    {
      m_Grid.Store(m_Sides.at(side).fields.toMiddle, fields.toMiddle);
      m_Grid.Store(m_Sides.at(side).fields.fromMiddle, fields.fromMiddle);
    };
  }

  const SyNProgress &
  Progress() const
  {
    return m_Progress;
  }

  void
  Take(const SyNStep & step)
  {
    const std::array            middle{ m_Sides[0].InMiddle(), m_Sides[1].InMiddle() };
    std::array<Update, 2>       updates{ UpdateOf(middle[0], middle[1], step), UpdateOf(middle[1], middle[0], step) };
    const std::optional<double> forward = updates[0].value;
    const std::optional<double> backward = updates[1].value;
    m_Progress.value = forward && backward ? std::optional((*forward + *backward) / 2) : std::nullopt;
    if (step.opposesUpdates)
    {
      const Buffer both =
        m_Grid.Mix(UniformScaling(updates[0].scale), updates[0].field, -updates[1].scale, updates[1].field);
      updates = { { { both, 1, {} }, { both, -1, {} } } };
    }
    for (const int side : { 0, 1 })
    {
      // Inverting there and back keeps the two fields each other's inverse.
      auto & [toMiddle, fromMiddle] = m_Sides[side].fields;
      toMiddle = Smoothed(m_Grid.Compose(1, toMiddle, updates[side].scale, updates[side].field, false), step.total);
      m_Grid.Invert(toMiddle, {}, fromMiddle);
      m_Grid.Invert(fromMiddle, {}, toMiddle);
    }
    ++m_Progress.iterations;
  }

private:
  struct Update
  {
    Buffer                field;
    double                scale;
    std::optional<double> value;
  };

  Buffer
  Smoothed(const Buffer & field, const SyNSmoothing & smoothing) const
  {
    return smoothing.taps[0].empty() ? field
                                     : m_Grid.Mix(UniformScaling(smoothing.share), m_Grid.Smooth(field, smoothing.taps),
                                                  1 - smoothing.share, smoothing.share < 1 ? field : Buffer(), true);
  }

  // Each channel's derivative counts by its weight, whatever its length.
  Update
  UpdateOf(const std::vector<MaskedVolume> & own, const std::vector<MaskedVolume> & other, const SyNStep & step)
  {
    const AffineMap toVoxels = m_Grid.toWorld.Inverse() * AffineMap::Scaling(step.axisWeights);
    Update          update{};
    for (std::size_t n = 0; n < own.size(); ++n)
    {
      // Where only one side has a mask, the stock metric keeps the other that it was last given.
      auto & [fixedMask, movingMask] = m_MetricMasks[n];
      fixedMask = own[n].mask ? own[n].mask : fixedMask;
      movingMask = other[n].mask ? other[n].mask : movingMask;
      const SyNChannel & channel = m_Setup.channels[n];
      const GridPulls    pulls = PullsOnGrid(m_Grid.executor, channel.metric, m_Setup.dimension,
                                             { own[n].image, fixedMask }, { other[n].image, movingMask });
      const double       norm = m_Grid.LengthsUnder(pulls.toWorld, pulls.vectors).norm;
      const double       share = pulls.scale * norm > m_Setup.leastNorm ? channel.weight / norm : 0;
      update.field = m_Grid.Mix(toVoxels * UniformScaling(share) * pulls.toWorld, pulls.vectors, 1, update.field);
      update.value = n == 0 ? pulls.value : update.value;
    }
    update.field = Smoothed(update.field, step.update);
    const double longest = m_Grid.LengthsUnder(m_Grid.toSpacings, update.field).longest;
    update.scale = step.learningRate / (longest > 0 ? longest : 1);
    return update;
  }

  const SyNSetup &                   m_Setup;
  FieldGrid                          m_Grid;
  std::array<SyNSide, 2>             m_Sides;
  std::vector<std::array<Buffer, 2>> m_MetricMasks;
  SyNProgress                        m_Progress;
};
} // namespace

BackendReport
RunSyN(const Execution &                                                  execution,
       const SyNSetup &                                                   setup,
       const std::function<std::optional<SyNStep>(const SyNProgress &)> & next)
{
  const auto passes = static_cast<double>(setup.iterations * (1 + setup.channels.size()));
  return Iterate<SyNLevel>(execution, FieldWorkload(setup.fields[0].toMiddle, 3e-7 * passes, 8), setup, next);
}
} // namespace clreg
