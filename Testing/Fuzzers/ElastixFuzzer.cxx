#include "FuzzedFile.h"
#include "IO/ElastixParameters.h"
#include "IO/ElastixTransform.h"

extern "C" int
LLVMFuzzerTestOneInput(const std::uint8_t * bytes, std::size_t count)
{
  using namespace clreg;
  Image image;
  image.dimension = count % 2 == 0 ? 3 : 2;
  image.view.region.size = { 60, 50, image.dimension == 3 ? 40 : 1 };
  testing::ReadOrRefuse(bytes, count,
                        [&](const std::string & path)
                        { ReadElastixParameters(ElastixFile(path), path, image, image, count % 3 == 0); });
  testing::ReadOrRefuse(bytes, count,
                        [](const std::string & path)
                        {
                          ElastixFile::Recognizes(path);
                          if (!LinearPartOf(ReadElastixTransform(path).chain).IsInvertible())
                          {
                            std::abort();
                          }
                        });
  return 0;
}
