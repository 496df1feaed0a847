#include "Arithmetic.h"

#include "ArithmeticMath.h"
#include "ArithmeticProgram.h"
#include "Compute/Blocks.h"
#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
// Whether floats give the result that doubles would.
bool
IsExactInFloat(PixelType input, PixelType output, const ArithmeticSettings & settings)
{
  const auto all = [&](auto test) { return std::all_of(settings.values.begin(), settings.values.end(), test); };
  if (!FitsFloat(input) || settings.operation == Operation::Divide)
  {
    return false; // OpenCL need not round a float's quotient correctly.
  }
  if (output == PixelType::Float32)
  {
    return all([](double value) { return static_cast<float>(value) == value; });
  }
  const double largest = settings.operation == Operation::Multiply ? 16 : 0x1p19;
  return IsInteger(input) && IsInteger(output) &&
         all([=](double value) { return std::abs(value) <= largest && 16 * value == std::rint(16 * value); });
}

template <typename Real, int VOperation>
CLREG_VECTORIZED void
CalculateBlock(const Real * operands, const int * includes, int count, Real * values)
{
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    const Real result = Calculated(VOperation, values[n], operands[n]);
    values[n] = includes[n] != 0 ? result : values[n];
  }
}

template <typename Real>
void
CalculateIn(const Executor &           executor,
            const PixelBuffer &        input,
            const PixelBuffer &        mask,
            const PixelBuffer &        output,
            const ArithmeticSettings & settings)
{
  const int   channels = input.components;
  const auto  total = static_cast<int>(input.region.Count() * channels);
  const auto  operation = static_cast<int>(settings.operation);
  Block<Real> operands;
  for (int n = 0; n < BlockLength; ++n)
  {
    operands[n] = static_cast<Real>(settings.values[n % channels]);
  }
  if (executor.OnDevice())
  {
    const std::string options = TypeOptions("PIXEL", input.type) + TypeOptions("OUTPUT", output.type) +
                                TypeOptions("REAL", PixelTypeOf<Real>()) + MaskOptions(mask) +
                                " -DOPERATION=" + std::to_string(operation) + " -DCHANNELS=" + std::to_string(channels);
    executor.Launch({ ArithmeticProgram, "Calculate", options }, OverItems(DivideUp(total, 4)), input.pixels,
                    mask.pixels, output.pixels, total,
                    Real4<Real>{ operands[0], operands[1], operands[2], operands[3] });
    return;
  }
  const std::array calculators{ &CalculateBlock<Real, 0>, &CalculateBlock<Real, 1>, &CalculateBlock<Real, 2>,
                                &CalculateBlock<Real, 3>, &CalculateBlock<Real, 4> };
  ForEachBlock(executor, total,
               [&](std::ptrdiff_t first, int count)
               {
                 Block<Real> values;
                 Block<int>  includes;
                 LoadBlock(input, first, count, values.data());
                 const int spread = mask.pixels ? channels : 1;
                 LoadMaskBlock(mask, first / channels, count / spread, includes.data());
                 for (int n = count - 1; spread > 1 && n > 0; --n)
                 {
                   includes[n] = includes[n / spread];
                 }
                 calculators.at(operation)(operands.data(), includes.data(), count, values.data());
                 StoreBlock(values.data(), count, Rounding::ToNearest, output, first);
               });
}
} // namespace

std::ostream &
operator<<(std::ostream & stream, Operation operation)
{
  return stream << std::array{ "subtract", "subtract-from", "add", "multiply", "divide" }.at(
           static_cast<std::size_t>(operation));
}

void
CheckArithmetic(const ArithmeticSettings & settings, int channels)
{
  const std::string has = "the image has " + std::to_string(channels) + (channels == 1 ? " channel" : " channels");
  if (channels > MostArithmeticChannels)
  {
    throw InputError(has + ", and the limit is " + std::to_string(MostArithmeticChannels));
  }
  if (static_cast<int>(settings.values.size()) != channels)
  {
    throw InputError(has + ", so it needs that many values, not " + std::to_string(settings.values.size()));
  }
  if (!std::all_of(settings.values.begin(), settings.values.end(), [](double value) { return std::isfinite(value); }))
  {
    throw InputError("a value is not finite");
  }
}

void
Calculate(const Executor &           executor,
          const PixelBuffer &        input,
          const PixelBuffer &        mask,
          const PixelBuffer &        output,
          const ArithmeticSettings & settings)
{
  const bool usesFloat =
    IsExactInFloat(input.type, output.type, settings) || (executor.OnDevice() && !executor.Info().hasDoubles);
  (usesFloat ? CalculateIn<float> : CalculateIn<double>)(executor, input, mask, output, settings);
}

BackendReport
Calculate(Execution                  execution,
          const ImageView &          input,
          const Mask &               mask,
          const OutputView &         output,
          const ArithmeticSettings & settings)
{
  CheckArithmetic(settings, input.components);
  if (output.components != input.components)
  {
    throw InputError("the output does not have the input's number of channels");
  }
  Workload workload = WorkloadOver(input, 1e-9, mask);
  workload.transferBytes += TransferBytesOf(output);
  workload.needsDoubles |=
    !IsExactInFloat(input.type, output.type, settings) && !(FitsFloat(input.type) && output.type == PixelType::Float32);
  // Stopping half way, for an abort or a failed download, would leave no input to start again from.
  if (input.pixels != nullptr && input.pixels == output.pixels)
  {
    execution.backend = execution.backend == Backend::Auto ? Backend::CPU : execution.backend;
    execution.checkpoint = {};
  }
  const auto job = [&](const Executor & executor)
  {
    const auto fill = [&](const PixelBuffer & to) {
      Calculate(executor, FetchRegion(executor, input, to.region), FetchMask(executor, mask, to.region), to, settings);
    };
    ProduceWithinMemory(executor, output, fill);
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
