#pragma once

#include "Output/OutputFolder.h"
#include "Workflow/ReportPictures.h"
#include "clregGroup.h"

#include <chrono>

// What `series`, `template` and `segment` share: their inputs as a group, and their folder of results.
namespace clreg
{
struct GroupValues
{
  std::string folder;
  bool        skipsPage = false;

  /** `options`, and then these two. */
  std::vector<Option>
  After(std::vector<Option> options, const std::string & results);
};

HeldImage
Held(const Image & image);

/** Keeps the images that it has read while they fit in memory. Throws an InputError if they differ in dimension, from
 * each other or from `dimension` unless that is 0, or if a header cannot be read. `grids` gets the headers. */
ImageGroup
GroupOf(Context & context, const std::vector<std::string> & names, int dimension, std::vector<Image> * grids = nullptr);

/** The fields that every such report starts with. */
Json
GroupReportOf(const Context &                  context,
              const std::string &              command,
              int                              dimension,
              const BackendReport &            backend,
              Verdict                          verdict,
              const std::vector<std::string> & reasons);

class GroupFolder
{
public:
  /** Throws an InputError unless these results, the reports and `transforms` numbered files can be written. */
  GroupFolder(Context &                context,
              std::string              command,
              GroupValues              values,
              std::vector<std::string> results,
              std::size_t              transforms);

  /** Starts the report, and warns of each member that is not good. */
  void
  Describe(const ImageGroup & group, const GroupReport & outcome);

  /** A row of the page. */
  void
  Show(const std::string & title, const std::vector<PlanePictures> & planes, Image PlanePictures::*picture);

  bool
  WantsPage() const
  {
    return !m_Values.folder.empty() && !m_Values.skipsPage;
  }

  /** Whole or not at all, unless there is no folder. `shown` has further fields for Group.html, and `write` adds the
   * results. */
  void
  Save(const std::string &                                        heading,
       const Json &                                               shown,
       const std::function<void(const std::filesystem::path &)> & write);

  Json report;

private:
  using Clock = std::chrono::steady_clock;

  std::string
  Page(const std::string & heading, const Json & own) const;

  struct Row
  {
    std::string                title;
    std::vector<PlanePictures> planes;
    Image PlanePictures::*picture;
  };

  Context &                m_Context;
  std::string              m_Command;
  GroupValues              m_Values;
  std::vector<std::string> m_Results;
  std::size_t              m_Transforms;
  OutputFolder             m_Output;
  std::vector<Row>         m_Rows;
  Clock::time_point        m_Start = Clock::now();
};
} // namespace clreg
