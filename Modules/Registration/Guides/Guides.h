#pragma once

#include "Guides/RigidRegions.h"
#include "Images/PreparedImage.h"

namespace clreg
{
/** Fixed, and then moving. */
template <typename T>
using Sides = std::array<T, 2>;

/** A caller's Guidance, on the levels of one pair. */
struct Guides
{
  std::vector<Sides<PreparedImage>> channels;
  std::vector<Sides<PreparedImage>> labelPlanes; ///< A label is 1 in some of them, and no two in the same ones.
  Sides<Points>                     landmarks;
  std::vector<RigidRegion>          rigidRegions;
  std::optional<int>                axis;

  /** Constraints are the fixed image's, so they are left out. */
  Guides
  Swapped() const;
};

/** What is worked out from the Guidance once. */
class GuideSource
{
public:
  /** Throws an InputError for guidance that cannot be used, and adds a warning for a part that is left out. */
  GuideSource(const Guidance & guidance, std::vector<std::string> & warnings);

  Guides
  On(const Executor & executor, const PreparedImage & fixed, const PreparedImage & moving) const;

  struct ChannelPart
  {
    const Channel * channel;
    int             component;
    double          weight;
  };

  const Guidance &         guidance;
  std::vector<ChannelPart> channels;
  Sides<Points>            anchors;          ///< The landmarks, and the centroids of the shared labels.
  double                   labelledRoom = 0; ///< In cubic millimetres of the fixed image.
  std::vector<RigidRegion> rigidRegions;

private:
  void
  MatchLabels(const Sides<const Structures *> & maps, std::vector<std::string> & warnings);

  Sides<const Structures *>       m_Labels{};
  std::vector<Sides<std::size_t>> m_Pairs;
  std::vector<std::uint64_t>      m_Codes; // Of each pair: a bit for each plane.
};
} // namespace clreg
