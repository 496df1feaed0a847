#include "Views.h"
#include "clregMorphology.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using WideMorphology = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(WideMorphology);

TEST_P(WideMorphology, DilatesUnsigned64BitPixels)
{
  const AnyImage input = AnyImage::Row(PixelType::UInt64, { 0, 0, 7, 1, 2 });
  AnyImage       output = input;
  EXPECT_EQ(ApplyElement(execution, input.In(), output.Out(), { Element::Ball(1, { 1, 1, 1 }), false, {} }).used,
            GetParam());
  EXPECT_EQ(output.Values(), (std::vector<double>{ 0, 7, 7, 7, 2 }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
