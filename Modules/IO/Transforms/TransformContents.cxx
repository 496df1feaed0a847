#include "IO/TransformContents.h"

#include "IO/Paths.h"
#include "clregErrors.h"

#include <fstream>
#include <map>
#include <sstream>

namespace clreg
{
namespace
{
std::size_t
CountNumbers(const std::string & text, const std::string & place)
{
  std::istringstream words(text);
  std::size_t        count = 0;
  for (double number = 0; !words.eof() && !(words >> std::ws).eof(); ++count)
  {
    if (!(words >> number))
    {
      throw InputError(place + ": what follows value " + std::to_string(count) + " is not a finite number");
    }
  }
  return count;
}
} // namespace

std::vector<NumberCounts>
CheckTransformContents(const std::string & path)
{
  const std::string                               extension = ExtensionOf(path);
  const bool                                      isText = extension == ".tfm" || extension == ".txt";
  std::map<std::string, std::vector<std::size_t>> lines;
  std::ifstream                                   file(path, std::ios::binary);
  for (std::string line; (isText || extension == ".mat") && std::getline(file, line);)
  {
    const bool isComposite = line.find("CompositeTransform") != std::string::npos;
    if (isComposite && !isText)
    {
      throw InputError(path + ": ITK cannot read a composite from a .mat file; save it as .h5");
    }
    std::string key;
    std::istringstream(line.substr(0, line.find(':'))) >> key;
    if (isText && !isComposite)
    {
      const bool hasNumbers = key == "Parameters" || key == "FixedParameters";
      lines[key].push_back(hasNumbers ? CountNumbers(line.substr(line.find(':') + 1), (path + ": ").append(key)) : 0);
    }
  }
  std::vector<NumberCounts> counts;
  for (std::size_t n = 0; n < lines["Transform"].size(); ++n)
  {
    for (const std::string key : { "Parameters", "FixedParameters" })
    {
      if (n >= lines[key].size())
      {
        throw InputError((path + ": a transform lacks its line of ").append(key));
      }
    }
    counts.push_back({ lines["Parameters"][n], lines["FixedParameters"][n] });
  }
  return counts;
}
} // namespace clreg
