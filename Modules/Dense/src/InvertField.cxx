#include "FieldGrid.h"

namespace clreg
{
BackendReport
InvertField(const Execution &                execution,
            const ImageView &                field,
            const std::optional<ImageView> & estimate,
            const Index &                    firstIndex,
            const InversionSettings &        settings,
            const OutputView &               inverse,
            InversionErrors &                errors)
{
  constexpr double usualIterations = 5;
  Workload         workload = FieldWorkload(field, 2e-8 * std::min<double>(settings.iterations, usualIterations), 3);
  workload.transferBytes = 3.0 * sizeof(Quad) * static_cast<double>(field.region.Count());
  const auto job = [&](const Executor & executor)
  {
    const FieldGrid grid(executor, field, field.components, firstIndex);
    const Buffer    vectors = grid.Load(estimate);
    errors = grid.Invert(grid.Load(field), settings, vectors);
    grid.Store(vectors, inverse);
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
