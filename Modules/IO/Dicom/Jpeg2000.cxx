#include "Dicom/Frames.h"
#include "clregErrors.h"

#include <openjpeg.h>

namespace clreg
{
namespace
{
const std::string Jpeg2000Start = "\xFF\x4F\xFF\x51";

// Null if it is damaged.
std::shared_ptr<opj_image_t>
DecodedCodestream(std::string_view bytes)
{
  const std::shared_ptr<opj_stream_t> stream(opj_stream_default_create(OPJ_TRUE), opj_stream_destroy);
  const std::shared_ptr<opj_codec_t>  codec(opj_create_decompress(OPJ_CODEC_J2K), opj_destroy_codec);
  opj_stream_set_user_data(stream.get(), &bytes, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.size());
  opj_stream_set_read_function(stream.get(),
                               [](void * buffer, OPJ_SIZE_T wanted, void * source)
                               {
                                 auto &            left = *static_cast<std::string_view *>(source);
                                 const std::size_t count = left.copy(static_cast<char *>(buffer), wanted);
                                 left.remove_prefix(count);
                                 return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
                               });
  opj_dparameters_t settings;
  opj_set_default_decoder_parameters(&settings);
  opj_setup_decoder(codec.get(), &settings);
  opj_image_t *                      image = nullptr;
  const bool                         hasHeader = opj_read_header(stream.get(), codec.get(), &image) != 0;
  const std::shared_ptr<opj_image_t> owner(image, opj_image_destroy);
  return hasHeader && opj_decode(codec.get(), stream.get(), image) != 0 ? owner : nullptr;
}
} // namespace

void
DecodeJpeg2000(const std::vector<std::string> & fragments, const Image & frames)
{
  std::vector<std::string> streams;
  for (const std::string & fragment : fragments)
  {
    const bool starts = streams.empty() || fragment.rfind(Jpeg2000Start, 0) == 0 || fragment.find("jP  ") == 4;
    (starts ? streams.emplace_back() : streams.back()) += fragment;
  }
  const Index & size = frames.view.region.size;
  const auto    channels = static_cast<OPJ_UINT32>(frames.view.components);
  streams.resize(size[2]);
  for (std::int64_t z = 0; z < size[2]; ++z)
  {
    // Some programs wrap the stream in a JP2 file's boxes.
    const auto image = DecodedCodestream(streams[z].erase(0, streams[z].find(Jpeg2000Start)));
    for (OPJ_UINT32 channel = 0; channel < channels; ++channel)
    {
      if (!image || image->numcomps != channels || image->comps[channel].w != size[0] ||
          image->comps[channel].h != size[1])
      {
        throw InputError("is cut short or damaged: its JPEG 2000 stream does not give its pixels");
      }
      VisitPixelType(frames.view.type,
                     [&](auto pixel)
                     {
                       auto * to =
                         HostData<decltype(pixel)>(frames.pixels) + z * size[0] * size[1] * channels + channel;
                       for (std::int64_t n = 0; n < size[0] * size[1]; ++n)
                       {
                         to[n * channels] = static_cast<decltype(pixel)>(image->comps[channel].data[n]);
                       }
                     });
    }
  }
}
} // namespace clreg
