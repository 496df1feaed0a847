#include "IO/ElastixTransform.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace clreg
{
namespace
{
struct Entries
{
  int         dimension;
  bool        isToml;
  std::string text{};

  void
  AddWord(const std::string & key, const std::string & word)
  {
    const std::string value = !isToml                             ? '"' + word + '"'
                              : word == "true" || word == "false" ? word
                                                                  : nlohmann::json(word).dump();
    text += isToml ? key + " = " + value + '\n' : "(" + key + ' ' + value + ")\n";
  }

  // Coefficients came from floats, and their nine digits halve the file.
  void
  AddNumbers(const std::string & key, const double * numbers, std::size_t count, int digits = 17)
  {
    text += !isToml ? "(" + key : key + (count > 1 ? " = [" : " =");
    std::array<char, 32> word{ ' ' };
    for (const double * number = numbers; number != numbers + count; ++number)
    {
      text.append(word.data(), std::to_chars(&word[1], &word.back(), *number, std::chars_format::general, digits).ptr);
      text += isToml && number + 1 != numbers + count ? "," : "";
    }
    text += !isToml ? ")\n" : count > 1 ? " ]\n" : "\n";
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

  void
  AddStep(const DisplacementField & field, const std::filesystem::path & file, const std::string & name)
  {
    const ImageView & view = field.vectors;
    void *            pixels = const_cast<void *>(view.pixels);
    WriteImage({ dimension,
                 PixelKind::Vector,
                 { pixels, view.type, { {}, view.region.size }, view.BufferToWorld(), dimension },
                 Buffer(field.owner, pixels) },
               file, 1);
    AddWord("Transform", "DeformationFieldTransform");
    AddWord("DeformationFieldFileName", name);
    AddNumber("DeformationFieldInterpolationOrder", 1);
    AddNumber("NumberOfParameters", 0);
  }
};
} // namespace

void
WriteElastixTransform(const Chain &                 chain,
                      const Image &                 result,
                      int                           interpolationOrder,
                      double                        outside,
                      const std::filesystem::path & scratch,
                      const std::filesystem::path & last)
{
  // transformix 5.0 looks for a relative name in its working folder, so files are named as the user named the last.
  const auto pathOf = [&](const std::string & file) { return (last.parent_path() / file).lexically_normal().string(); };
  std::string name;
  for (std::size_t n = 0; n < chain.size(); ++n)
  {
    Entries entries{ result.dimension, ExtensionOf(last) == ".toml" };
    entries.AddWord(entries.isToml ? "InitialTransformParameterFileName" : "InitialTransformParametersFileName",
                    n == 0 ? "NoInitialTransform" : pathOf(name));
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
    const std::string stem = last.stem().string() + '.' + std::to_string(n);
    if (const auto * field = std::get_if<DisplacementField>(&chain[n]))
    {
      entries.AddStep(*field, scratch / (stem + ".mha"), pathOf(stem + ".mha"));
    }
    else
    {
      const auto * map = std::get_if<AffineMap>(&chain[n]);
      map != nullptr ? entries.AddStep(*map) : entries.AddStep(std::get<Spline>(chain[n]));
    }
    name = n + 1 < chain.size() ? stem + last.extension().string() : last.filename().string();
    WriteText(scratch / name, entries.text);
  }
}
} // namespace clreg
