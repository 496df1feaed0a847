#ifndef clregGroups_h
#define clregGroups_h

#include "IO/ImageFile.h"
#include "clregMapPoints.h"
#include "clregSegment.h"
#include "clregSeries.h"

// For tests and benchmarks of many images.
namespace clreg::testing
{
/** The images must outlive it. */
inline ImageGroup
GroupOver(const std::vector<clreg::Image> & images)
{
  return { images[0].dimension, std::vector<std::string>(images.size(), "an image"),
           [&images](std::size_t n) { return HeldImage{ images[n].View() }; } };
}

/** Also through a displacement field. */
inline Vector
MappedBy(const Chain & chain, const Vector & point)
{
  std::vector points{ point };
  MapPoints({ Backend::CPU, 1, {}, {} }, chain, points);
  return points[0];
}

struct CorrectedSeries
{
  SeriesReport              report;
  std::vector<clreg::Image> volumes;
};

inline CorrectedSeries
Corrected(const Execution & execution, const std::vector<clreg::Image> & volumes, const SeriesSettings & settings)
{
  CorrectedSeries series;
  series.report = CorrectSeries(execution, GroupOver(volumes), settings,
                                [&](std::size_t n)
                                { return series.volumes.emplace_back(volumes[n].Blank(volumes[n].view.type)).view; });
  return series;
}

inline std::pair<clreg::Image, SegmentReport>
Segmented(const Execution &                 execution,
          const clreg::Image &              image,
          const std::vector<clreg::Image> & atlases,
          const std::vector<clreg::Image> & labels,
          bool                              weighsVotes = true)
{
  const clreg::Image  fused = image.Blank(PixelType::Float32);
  const SegmentReport report =
    SegmentByAtlases({ execution }, { image.View(), {}, "the image", {} }, GroupOver(atlases), GroupOver(labels),
                     { Quality::Default, weighsVotes }, [&](double, double) { return fused.view; });
  return { fused, report };
}
} // namespace clreg::testing

#endif
