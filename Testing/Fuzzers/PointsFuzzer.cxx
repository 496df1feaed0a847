#include "FuzzedFile.h"
#include "IO/PointFile.h"
#include "IO/PointList.h"

#include <cmath>

extern "C" int
LLVMFuzzerTestOneInput(const std::uint8_t * bytes, std::size_t count)
{
  using namespace clreg;
  const int dimension = count % 2 == 0 ? 3 : 2;
  testing::ReadOrRefuse(bytes, count,
                        [dimension](const std::string & path)
                        {
                          for (const Vector & point : ReadPointFile(path, dimension, AffineMap::Scaling({ 2, 3, 4 })))
                          {
                            if (!std::isfinite(point[0]) || !std::isfinite(point[1]) || !std::isfinite(point[2]))
                            {
                              std::abort();
                            }
                          }
                        });
  testing::ReadOrRefuse(bytes, count,
                        [dimension](const std::string & path)
                        {
                          std::ifstream text(path);
                          ReadBoxes(text, dimension, path);
                        });
  return 0;
}
