// From host volumes to corrected host volumes, each moved by up to 2 mm and 2 degrees.
#include "Benchmarks.h"
#include "Groups.h"

namespace clreg::testing
{
namespace
{
std::vector<clreg::Image>
MovedVolumes(std::size_t count)
{
  constexpr Extent size{ 64, 64, 36 };
  clreg::Image     head;
  head.view.region.size = IndexOf(size);
  head.view.indexToWorld = Centred(size, { 3, 3, 3.5 });
  head = head.Blank(PixelType::Float32);
  for (int n = 0; n < CountOf(size); ++n)
  {
    const int row = n / size.x;
    const int slice = row / size.y;
    HostData(head.pixels)[n] =
      static_cast<float>(1000 * Phantom(Centred(size)({ 1.0 * (n % size.x), 1.0 * (row % size.y), 1.0 * slice }), 26));
  }
  std::mt19937                   random(1); // NOLINT(cert-msc51-cpp): every run gets the same job.
  std::uniform_real_distribution draw(-2.0, 2.0);
  std::vector<clreg::Image>      volumes;
  while (volumes.size() < count)
  {
    const AffineMap motion = AffineMap::Translation({ draw(random), draw(random), draw(random) }) *
                             Rotation(draw(random), { draw(random), draw(random), 1 });
    Resample({ Backend::CPU, Threads(), {}, {} }, head.View(), { motion },
             volumes.emplace_back(head.Blank(PixelType::Int16)).view, {});
  }
  return volumes;
}
} // namespace

void
RegisterSeriesBenchmarks()
{
  for (const Backend backend : { Backend::OpenCL, Backend::CPU })
  {
    Add(std::string("series/") + NameOf(backend) + "/rigid/1000", 3,
        [=](benchmark::State &)
        {
          static const std::vector<clreg::Image> volumes = MovedVolumes(1000);
          return SecondsOf([&] { Corrected({ backend, Threads(), {}, {} }, volumes, {}); });
        });
  }
}
} // namespace clreg::testing
