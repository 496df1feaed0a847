#include "IO/ElastixTransform.h"
#include "IO/Outputs.h"

#include <charconv>

namespace clreg
{
namespace
{
struct Entries
{
  int         dimension;
  std::string text{};

  void
  AddWord(const std::string & key, const std::string & word)
  {
    text += "(" + key + " \"" + word + "\")\n";
  }

  // Coefficients came from floats, and their nine digits halve the file.
  void
  AddNumbers(const std::string & key, const double * numbers, std::size_t count, int digits = 17)
  {
    text += "(" + key;
    std::array<char, 32> word{ ' ' };
    for (const double * number = numbers; number != numbers + count; ++number)
    {
      text.append(word.data(), std::to_chars(&word[1], &word.back(), *number, std::chars_format::general, digits).ptr);
    }
    text += ")\n";
  }

  void
  AddNumber(const std::string & key, double number)
  {
    AddNumbers(key, &number, 1);
  }

  void
  AddVector(const std::string & key, const Vector & vector)
  {
    AddNumbers(key, vector.data(), dimension);
  }

  void
  AddGrid(const std::string & prefix, const Index & size, const AffineMap & indexToWorld)
  {
    const Vector        spacing = indexToWorld.Scales();
    std::vector<double> direction;
    for (int column = 0; column < dimension; ++column)
    {
      for (int row = 0; row < dimension; ++row)
      {
        direction.push_back(indexToWorld.rows[row][column] / spacing[column]);
      }
    }
    AddVector(prefix + "Size",
              { static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2]) });
    AddVector(prefix + "Index", {});
    AddVector(prefix + "Spacing", spacing);
    AddVector(prefix + "Origin", indexToWorld({}));
    AddNumbers(prefix + "Direction", direction.data(), direction.size());
  }

  void
  AddStep(const AffineMap & map)
  {
    std::vector<double> parameters(dimension * (dimension + 1));
    for (int row = 0; row < dimension; ++row)
    {
      std::copy_n(map.rows[row].begin(), dimension, &parameters[row * dimension]);
      parameters[dimension * dimension + row] = map.rows[row][3];
    }
    AddWord("Transform", "AffineTransform");
    AddVector("CenterOfRotationPoint", {});
    AddNumber("NumberOfParameters", static_cast<double>(parameters.size()));
    AddNumbers("TransformParameters", parameters.data(), parameters.size());
  }

  void
  AddStep(const Spline & spline)
  {
    AddWord("Transform", "BSplineTransform");
    AddGrid("Grid", spline.size, spline.knotToWorld);
    AddNumber("BSplineTransformSplineOrder", spline.order);
    AddWord("UseCyclicTransform", "false");
    AddNumber("NumberOfParameters", static_cast<double>(dimension * spline.KnotCount()));
    AddNumbers("TransformParameters", spline.coefficients.get(), dimension * spline.KnotCount(), 9);
  }
};
} // namespace

std::string
WriteElastixTransform(const Chain &                 chain,
                      const Image &                 result,
                      int                           interpolationOrder,
                      double                        outside,
                      const std::filesystem::path & scratch,
                      const std::filesystem::path & folder)
{
  std::string name;
  for (std::size_t n = 0; n < chain.size(); ++n)
  {
    Entries entries{ result.dimension };
    // transformix 5.0 looks for a relative name in its working folder.
    entries.AddWord("InitialTransformParametersFileName",
                    n == 0 ? "NoInitialTransform"
                           : (std::filesystem::absolute(folder) / name).lexically_normal().string());
    entries.AddWord("HowToCombineTransforms", "Compose");
    for (const std::string side : { "Fixed", "Moving" })
    {
      entries.AddNumber(side + "ImageDimension", result.dimension);
      entries.AddWord(side + "InternalImagePixelType", "float");
    }
    entries.AddGrid("", result.view.region.size, result.view.indexToWorld);
    entries.AddWord("UseDirectionCosines", "true");
    entries.AddWord("Resampler", "DefaultResampler");
    entries.AddWord("ResampleInterpolator", "FinalBSplineInterpolator");
    entries.AddNumber("FinalBSplineInterpolationOrder", interpolationOrder);
    entries.AddNumber("DefaultPixelValue", outside);
    entries.AddWord("ResultImageFormat", "nii.gz");
    entries.AddWord("ResultImagePixelType", ElastixPixelTypes.at(static_cast<std::size_t>(result.view.type)));
    const auto * map = std::get_if<AffineMap>(&chain[n]);
    map != nullptr ? entries.AddStep(*map) : entries.AddStep(std::get<Spline>(chain[n]));
    name = "TransformParameters" + (n + 1 < chain.size() ? "." + std::to_string(n) : "") + ".txt";
    WriteText(scratch / name, entries.text);
  }
  return name;
}
} // namespace clreg
