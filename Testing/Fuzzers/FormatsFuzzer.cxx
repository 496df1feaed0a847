#include "IO/ElastixParameters.h"
#include "IO/MeshFile.h"
#include "IO/PointList.h"
#include "IO/StructureFile.h"
#include "IO/TransformFile.h"
#include "clregErrors.h"

#include <fstream>

// A file's name on one line, and then its bytes. Its first letter says whether it is an image, a transform, a stage,
// boxes or points.
extern "C" int
LLVMFuzzerTestOneInput(const std::uint8_t * bytes, std::size_t count)
{
  using namespace clreg;
  const std::string input(bytes, bytes + count);
  const std::string name = input.substr(0, input.find('\n'));
  if (name.size() < 5 || name.size() > 40 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz2.-") != std::string::npos)
  {
    return 0;
  }
  std::ofstream(name, std::ios::binary) << input.substr(std::min(name.size() + 1, count));
  try
  {
    if (name[0] == 'i')
    {
      NamesStructures(name) ? void(ReadStructureFile(name, nullptr)) : void();
      ReadSeries(name, Channels::Keep);
    }
    else if (name[0] == 't')
    {
      ReadTransforms({ name == "transform.mat" ? "[transform.mat,flirt]" : name }, 0, {},
                     { "fixed",
                       "moving",
                       {},
                       {},
                       [](const std::string &)
                       {
                         Image grid;
                         grid.spaceCode = 0;
                         return grid;
                       } });
    }
    else if (name[0] == 's')
    {
      ReadElastixParameters(ElastixFile(name), name, {}, {}, count % 2 == 0);
    }
    else if (std::ifstream text(name); name[0] == 'b')
    {
      ReadBoxes(text, 2 + static_cast<int>(count % 2), name);
    }
    else if (HasMeshExtension(name))
    {
      const Mesh mesh = ReadMesh(name);
      mesh.encode(mesh);
    }
    else
    {
      EncodePoints(ReadPointFile(name, 3, {}), 3, name);
    }
  }
  catch (const InputError &) // NOLINT(bugprone-empty-catch): the one way in which a reader may fail.
  {
  }
  std::filesystem::remove(name);
  return 0;
}
