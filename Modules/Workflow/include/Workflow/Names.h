#ifndef clregNames_h
#define clregNames_h

#include "clregArithmetic.h"
#include "clregCrop.h"
#include "clregDetection.h"
#include "clregRegistration.h"

#include <map>
#include <sstream>

namespace clreg
{
/** The choices of an option, as the command and Python spell them. */
template <typename TValue>
using Names = std::map<std::string, TValue>;

template <typename TValue>
std::string
TextOf(const TValue & value)
{
  std::ostringstream text;
  text << value;
  return text.str();
}

template <typename TValue>
Names<TValue>
ByName(std::initializer_list<TValue> values)
{
  Names<TValue> names;
  for (const TValue value : values)
  {
    names[TextOf(value)] = value;
  }
  return names;
}

inline const auto Backends = ByName({ Backend::Auto, Backend::OpenCL, Backend::CPU });
inline const auto TransformKinds = ByName({ TransformKind::Translation, TransformKind::Rigid, TransformKind::Similarity,
                                            TransformKind::Affine, TransformKind::BSpline });
inline const auto Metrics = ByName({ Metric::Auto, Metric::MutualInformation, Metric::LocalCorrelation,
                                     Metric::Correlation, Metric::MeanSquares, Metric::SelfSimilarity });
inline const auto Qualities = ByName({ Quality::Fast, Quality::Default, Quality::Best });
inline const auto CropInterpolations = ByName({ Interpolation::Linear, Interpolation::Nearest });

inline const Names<Interpolation> Interpolations{ { "nearest", Interpolation::Nearest },
                                                  { "linear", Interpolation::Linear },
                                                  { "cubic", Interpolation::BSpline },
                                                  { "sinc", Interpolation::Sinc },
                                                  { "label", Interpolation::Label } };

inline const Names<PixelType> PixelTypes{ { "uint8", PixelType::UInt8 },     { "int8", PixelType::Int8 },
                                          { "uint16", PixelType::UInt16 },   { "int16", PixelType::Int16 },
                                          { "uint32", PixelType::UInt32 },   { "int32", PixelType::Int32 },
                                          { "uint64", PixelType::UInt64 },   { "int64", PixelType::Int64 },
                                          { "float32", PixelType::Float32 }, { "float64", PixelType::Float64 } };

inline const Names<PixelType> FieldTypes{ { "float32", PixelType::Float32 }, { "float64", PixelType::Float64 } };

inline const Names<Operation> Operations{ { "subtract", Operation::Subtract },
                                          { "subtract-from", Operation::SubtractFrom },
                                          { "add", Operation::Add },
                                          { "multiply", Operation::Multiply },
                                          { "divide", Operation::Divide } };

inline const Names<Sampling> Samplings{ { "corners", Sampling::Corners },
                                        { "half-pixel", Sampling::HalfPixel },
                                        { "snapped", Sampling::Snapped } };

inline const Names<Polarity> Polarities{ { "bright", Polarity::Bright },
                                         { "dark", Polarity::Dark },
                                         { "any", Polarity::Any } };
} // namespace clreg

#endif
