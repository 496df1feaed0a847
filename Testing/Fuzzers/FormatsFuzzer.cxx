#include "IO/Codec.h"
#include "IO/ElastixParameters.h"
#include "IO/MeshFile.h"
#include "IO/PointList.h"
#include "clregErrors.h"

#include <fstream>

// The module's own readers alone. What they would hand to a format's library is refused here.
namespace clreg
{
bool
CanDecodeImage(const std::string &, bool)
{
  return false;
}

// But for the frames of DICOM, which get the seeds' size whatever their header says.
ImageSource
DecodeImage(const std::string & path, bool)
{
  const std::vector<std::uint64_t> size = path.find("mosaic") != std::string::npos
                                            ? std::vector<std::uint64_t>{ 18, 15, 1 }
                                            : std::vector<std::uint64_t>{ 6, 5, 4 };
  return { size,
           { 0, 0, 0 },
           { 1, 1, 1 },
           { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
           PixelType::UInt16,
           1,
           false,
           {},
           [](void * pixels, std::size_t bytes) { std::fill_n(static_cast<char *>(pixels), bytes, 1); } };
}

void
EncodeImage(const Image &, const std::string &)
{
  throw CodecError("no codec");
}

StoredTransform
DecodeTransform(const std::string &, const std::vector<NumberCounts> &)
{
  throw CodecError("no codec");
}

void
EncodeTransform(const StoredTransform &, const std::string &, int)
{
  throw CodecError("no codec");
}

int
DefaultThreads()
{
  return 1;
}
} // namespace clreg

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
      ReadSeries(name, Channels::Keep);
    }
    else if (name[0] == 't')
    {
      ReadTransforms({ name }, 0, {},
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
