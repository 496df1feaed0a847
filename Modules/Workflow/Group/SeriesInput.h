#pragma once

#include "Group/GroupFolder.h"
#include "IO/SeriesFile.h"

namespace clreg
{
/** The frames, volumes or sections that `series`, `track` and `detect` work on, with their channels. */
class SeriesInput
{
public:
  enum class Stack
  {
    IsOneVolume,
    IsFrames ///< The slices of a 3-D image.
  };

  /** `scratchParent` is where a series that is too large for memory may be kept in pieces. */
  SeriesInput(Context &                     context,
              const std::string &           name,
              Stack                         stack,
              std::optional<int>            channel,
              const std::filesystem::path & scratchParent = {});

  /** A folder of sections, which may differ in size. */
  static SeriesInput
  OfSections(Context & context, const std::string & folder, std::optional<int> channel);

  /** With all its channels. */
  Image
  Volume(std::size_t n) const;

  /** What is looked at: the chosen channel, a colour's luminance, or else an even blend of the channels. */
  Image
  Fitted(std::size_t n) const;

  Image
  FittedStack() const;

  /** Of the fitted images. It must not outlive this. */
  ImageGroup
  Group() const;

  Image                    header;  ///< Its `volumes` are all of them, and its grid has room for any.
  std::optional<Image>     ofStack; ///< The image whose slices they are.
  std::vector<std::string> names;

private:
  SeriesInput() = default;

  Image
  FittedOf(const Image & image) const;

  void
  ChooseWeights(const std::string & name, const Image & sample, std::optional<int> channel);

  std::shared_ptr<SeriesReader> m_Reader;
  std::vector<Image>            m_Sections;
  std::vector<double>           m_Weights;
};

Option
ChannelOption(std::optional<int> & channel);
} // namespace clreg
