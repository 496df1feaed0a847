#include "Views.h"
#include "clregArithmetic.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class Arithmetic : public BackendTest
{
protected:
  Values
  Result(const AnyImage & input, PixelType type, const ArithmeticSettings & settings, const Mask & mask = {})
  {
    AnyImage output(type, input.size, {}, input.components);
    EXPECT_EQ(Calculate(execution, input.In(), mask, output.Out(), settings).used, GetParam());
    return output.Values();
  }
};

double
Exact(Operation operation, double pixel, double value)
{
  return std::array{ pixel - value, value - pixel, pixel + value, pixel * value, pixel / value }.at(
    static_cast<std::size_t>(operation));
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Arithmetic);

TEST_P(Arithmetic, TheValueIsNotRoundedFirstAndWideIntegersStayExact)
{
  EXPECT_EQ(Result(AnyImage::Row(PixelType::UInt8, { 10, 11, 0 }), PixelType::UInt8, { Operation::Subtract, { 0.5 } }),
            (Values{ 10, 10, 0 }));
  CLREG_GIVEN_DOUBLES(
    EXPECT_EQ(Result(AnyImage::Row(PixelType::Int32, { 16777217 }), PixelType::Int32, { Operation::Subtract, { 0 } }),
              Values{ 16777217 }));
}

TEST_P(Arithmetic, DivisionByZeroSaturatesAndNaNGivesZero)
{
  CLREG_GIVEN_DOUBLES(
    EXPECT_EQ(Result(AnyImage::Row(PixelType::Int16, { 5, -5, 0 }), PixelType::Int16, { Operation::Divide, { 0 } }),
              (Values{ 32767, -32768, 0 })));
  CLREG_GIVEN_DOUBLES(EXPECT_EQ(Result(AnyImage::Row(PixelType::Float32, { NAN, HUGE_VAL, -HUGE_VAL }),
                                       PixelType::Int32, { Operation::Add, { 1 } }),
                                (Values{ 0, INT32_MAX, INT32_MIN })));
}

TEST_P(Arithmetic, EveryPairOfTypesMatchesThePlainLoopExactly)
{
  int trial = 0;
  for (const PixelType from : AllPixelTypes)
  {
    for (const PixelType to : AllPixelTypes)
    {
      if (IsInteger(from) && BytesOf(from) == 8 ? to != from : IsInteger(to) && BytesOf(to) == 8)
      {
        continue;
      }
      if (to == PixelType::Float32 && LacksDoubles())
      {
        NoteSkippedDoubles(); // It computes these in float, and so not exactly.
        continue;
      }
      const Extent       size = AnySize(++trial);
      const int          channels = Between(1, 4);
      const double       largest = std::ldexp(1.2, Between(7, 31));
      const AnyImage     input(from, size, Noise<double>(CountOf(size) * channels, -largest, largest), channels);
      const AnyImage     mask(trial % 2 == 0 ? PixelType::UInt8 : PixelType::Float32, size,
                          Noise<double>(CountOf(size), -1, 3));
      const bool         isMasked = trial % 3 == 0;
      ArithmeticSettings settings{ static_cast<Operation>(trial % 5), Noise<double>(channels, -9, 9) };
      for (double & value : settings.values)
      {
        value = trial % 4 < 2 ? std::ceil(2 * std::abs(value)) / 2 : value;
      }
      Values       expected = input.Values();
      const Values includes = mask.Values();
      for (std::size_t n = 0; n < expected.size(); ++n)
      {
        const double exact = isMasked && includes[n / channels] == 0
                               ? expected[n]
                               : Exact(settings.operation, expected[n], settings.values[n % channels]);
        expected[n] = IsInteger(to) ? std::rint(exact) : exact;
      }
      CLREG_GIVEN_DOUBLES(EXPECT_TRUE(AllNear(Result(input, to, settings, isMasked ? Mask(mask.In()) : Mask()),
                                              AnyImage(to, size, expected, channels).Values(), 0))
                          << "trial " << trial);
    }
  }
}

TEST_P(Arithmetic, BadValuesAreNamed)
{
  const AnyImage colours(PixelType::UInt8, { 2, 2, 1 }, {}, 3);
  EXPECT_TRUE(ThrowsWith<InputError>("3 channels",
                                     [&] {
                                       Result(colours, PixelType::UInt8, { Operation::Add, { 1, 2 } });
                                     }));
  EXPECT_TRUE(ThrowsWith<InputError>("not finite",
                                     [&] {
                                       Result(colours, PixelType::UInt8, { Operation::Add, { 1, 2, NAN } });
                                     }));
  EXPECT_TRUE(ThrowsWith<InputError>(
    "limit is 4",
    [&] {
      Result({ PixelType::UInt8, { 2, 2, 1 }, {}, 5 }, PixelType::UInt8, { Operation::Add, Values(5) });
    }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
