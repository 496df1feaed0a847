#ifndef clregTolerances_h
#define clregTolerances_h

// Against stock ITK. docs/reference/drop-ins.md states the same figures.
namespace clreg::testing
{
// As shares of the input's range of values, on noise up to 64 voxels across.
inline constexpr double FloatResampling = 3e-5;
inline constexpr double DoubleResampling = 1e-9;
inline constexpr double FloatSmoothing = 3e-6;
inline constexpr double DoubleSmoothing = 1e-12;

// In voxels.
inline constexpr double FloatPosition = 3e-5;
inline constexpr double DoublePosition = 1e-10;

inline constexpr double FloatDeterminant = 1e-5;

// As shares of the value, and of the derivative's largest entry.
inline constexpr double MetricValue = 1e-5;
inline constexpr double MetricDerivative = 1e-3;
inline constexpr double ParameterScale = 1e-3;

// After up to five iterations. Fields are in voxels; the rest are shares of the value.
inline constexpr double IteratedField = 1e-3;
inline constexpr double IteratedMeasure = 1e-3;
inline constexpr double CorrectedImage = 1e-4;
} // namespace clreg::testing

#endif
