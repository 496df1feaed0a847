#include "IO/Codec.h"
#include "Bindings.h"

// IO's codec, through clreg/_codec.py.
namespace clreg
{
namespace
{
namespace nb = nanobind;

template <typename TResult, typename... TArguments>
TResult
Call(const char * function, const TArguments &... arguments)
{
  const nb::gil_scoped_acquire lock;
  const nb::module_            codec = nb::module_::import_("clreg._codec");
  try
  {
    return nb::cast<TResult>(codec.attr(function)(nb::cast(arguments, nb::rv_policy::copy)...));
  }
  catch (const nb::python_error & error)
  {
    if (!error.matches(PyExc_Exception))
    {
      throw;
    }
    const auto cause = nb::cast<std::string>(codec.attr("cause_of")(error.value()));
    error.matches(PyExc_ValueError) ? throw InputError(cause) : throw CodecError(cause);
  }
}

std::string
ThroughBytes(const char * function, const std::string & bytes)
{
  const nb::gil_scoped_acquire lock;
  const auto                   result = Call<nb::bytes>(function, nb::bytes(bytes.data(), bytes.size()));
  return { result.c_str(), result.size() };
}
} // namespace

bool
CanDecodeImage(const std::string & path, bool asDicom)
{
  return Call<bool>("can_decode_image", path, asDicom);
}

ImageSource
DecodeImage(const std::string & path, bool asDicom)
{
  ImageSource source;
  std::string type;
  auto        fields = std::tie(source.size, source.origin, source.spacing, source.directions, type, source.components,
                                source.isColour, source.tags);
  using Axes = std::vector<double>;
  fields =
    Call<std::tuple<decltype(source.size), Axes, Axes, Rows, std::string, std::size_t, bool, decltype(source.tags)>>(
      "decode_header", path, asDicom);
  source.type = Naming("its pixel type", [&] { return Chosen(PixelTypes, type); });
  source.read = [path, asDicom](void * pixels, std::size_t bytes)
  { Call<void>("decode_pixels", path, asDicom, reinterpret_cast<std::uintptr_t>(pixels), bytes); };
  return source;
}

void
EncodeImage(const Image & image, const std::string & path)
{
  Call<void>("encode_image", image, path);
}

StoredTransform
DecodeTransform(const std::string & path, const std::vector<NumberCounts> & counts)
{
  std::vector<std::size_t> parameters(counts.size());
  std::transform(counts.begin(), counts.end(), parameters.begin(), std::mem_fn(&NumberCounts::parameters));
  return Call<StoredTransform>("decode_transform", path, parameters);
}

void
EncodeTransform(const StoredTransform & transform, const std::string & path, int /*threads*/)
{
  Call<void>("encode_transform", transform, path);
}

std::string
EncodeBase64(const std::string & bytes)
{
  return ThroughBytes("encode_base64", bytes);
}

std::string
DecodeBase64(const std::string & text)
{
  return ThroughBytes("decode_base64", text);
}

int
DefaultThreads()
{
  return Call<int>("default_threads");
}
} // namespace clreg
