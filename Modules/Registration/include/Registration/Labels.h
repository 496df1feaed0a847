#pragma once

#include "clregImageView.h"

#include <string>
#include <vector>

namespace clreg
{
inline constexpr std::size_t MostLabels = 4095;

/** A label map as places in the list of its values. */
struct Labels
{
  /** Throws an InputError that starts with `name` unless the image holds whole numbers, of few enough kinds. */
  Labels(const ImageView & image, const std::string & name);

  /** Calls `visit(place, point)` for each voxel whose label is not 0. */
  template <typename TVisit>
  void
  ForEachLabelled(TVisit && visit) const
  {
    const Index &   size = grid.region.size;
    const AffineMap toWorld = grid.BufferToWorld();
    for (std::int64_t n = 0; n < static_cast<std::int64_t>(places.size()); ++n)
    {
      if (places[n] > 0)
      {
        const Index at{ n % size[0], n / size[0] % size[1], n / size[0] / size[1] };
        visit(places[n],
              toWorld({ static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2]) }));
      }
    }
  }

  ImageView                  grid;
  std::vector<double>        values{ 0 }; ///< 0, and then the others as they were met.
  std::vector<std::size_t>   voxels{ 0 }; ///< Of each value.
  std::vector<std::uint16_t> places;      ///< Of each voxel.
};
} // namespace clreg
