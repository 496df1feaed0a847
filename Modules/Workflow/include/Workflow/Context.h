#pragma once

#include "IO/PointFile.h"
#include "IO/TransformFile.h"
#include "Workflow/Options.h"

namespace clreg
{
class PairRegistration;

using Rows = std::vector<std::vector<double>>;

/** How a command meets its caller: what the names in its options stand for, and where its results and words go. */
class Context
{
public:
  Execution           execution;
  std::vector<double> spacing; ///< Of pictures, if the caller sets it: one number, or one for each axis.

  // The caller's objects, which stand in for the files of these names.
  std::map<std::string, Image>           images;
  std::map<std::string, StoredTransform> transforms;
  std::map<std::string, Rows>            points;
  std::map<std::string, std::string>     texts;

  std::map<std::string, std::vector<StoredTransform>> seriesOfTransforms; ///< These stand in for folders.

  // Any may be left empty. A batch calls them from several threads.
  Setter<std::string>                       onWarning;
  Setter<std::string>                       onNote;    ///< Of less weight.
  Setter<std::string>                       onSummary; ///< For people to read.
  Setter<std::string>                       onOutput;  ///< What goes to the file "-".
  Setter<double>                            onProgress;
  std::function<Image(const std::string &)> readShared; ///< In place of reading an image that is to be registered.

  std::vector<std::string> bases; ///< What a batch has put before relative paths, so that any process finds the files.

  bool overwrites = false;   ///< Files in an output folder that are not the command's own may be replaced.
  bool keepsResults = false; ///< The caller wants all of a result in memory, even if it is saved.
  bool endsProcess = false;  ///< So no later job would gain from a device that this one opens.

  // What the command made, whether or not it was saved.
  std::vector<Image>                madeImages;
  Rows                              madeRows;
  std::vector<std::string>          madeColumns; ///< Of the rows, where they have names.
  std::vector<StoredTransform>      madeTransforms;
  std::shared_ptr<PairRegistration> madeRegistration;
  std::string                       madeReport;
  bool                              hasFailedVerdict = false; ///< The result's, or any pair's or member's.

  std::vector<std::string> warnings;
  std::vector<std::string> protectedFiles; ///< No output may replace one.

  /** Its warning is the caller's to pass on. It is not protected from outputs. For any thread. `grid` is for
   * contours. */
  Image
  Load(const std::string & name, Channels channels, bool takesSeries = false, const Image * grid = nullptr) const;

  // These pass warnings on, and protect what they read from the outputs that are checked later.
  Image
  ReadImage(const std::string & name,
            Channels            channels = Channels::ToLuminance,
            bool                takesSeries = false,
            const Image *       grid = nullptr);

  Image
  ReadGrid(const std::string & name);

  StoredTransform
  ReadTransforms(const std::vector<std::string> & names, int dimension, TransformImages ofImages = {});

  PointSet
  ReadPoints(const std::string & name, int dimension, const std::optional<AffineMap> & grid);

  void
  Protect(const std::string & name);

  /** Throws an InputError if the file cannot be written, or is what was read or one of the `inputs` yet to be. An empty
   * path passes. */
  void
  CheckOutput(const std::string & path, const std::vector<std::string> & inputs = {});

  /** Adds an image to be filled. Unless the path is empty, it is checked now, and Save() writes the image there. */
  Image
  Make(const Image & blank, const std::string & path);

  /** Those of one folder appear whole or not at all. */
  void
  Save() const;

  /** Unless the path is empty. */
  void
  SaveText(const std::string & path, const std::function<void(std::ostream &)> & write) const;

  /** The same for `madeRows`, as CSV. */
  void
  SaveRows(const std::string & path, int digits) const;

  std::string
  RowsAsCsv(int digits) const;

  void
  Warn(const std::string & message);

  /** The text without the `bases` in it, so that its paths are as the user gave them. */
  std::string
  AsGiven(std::string text) const;

private:
  Image
  WithSpacing(const std::string & name, Image image) const;

  std::vector<std::filesystem::path> m_Paths; // Of the made images.
  std::string                        m_Loss;  // The first warning about a format.
};

template <typename TValue>
void
Tell(const Setter<TValue> & listener, const std::common_type_t<TValue> & value)
{
  if (listener)
  {
    listener(value);
  }
}

bool
IsStandardOutput(const std::string & path);

/** Throws an InputError unless the two have one dimension. */
void
CheckDimension(const std::string & name, const Image & image, const std::string & otherName, const Image & other);
} // namespace clreg
