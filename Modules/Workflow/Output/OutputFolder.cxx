#include "Output/OutputFolder.h"

#include "IO/Csv.h"
#include "IO/Outputs.h"
#include "Pair/PairFiles.h"
#include "Workflow/Cohort.h"
#include "clregErrors.h"

#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
struct FolderKind
{
  std::string              title;   // Of its page.
  std::vector<std::string> results; // That a report of 0.1.0, which lists no files, stands for.
};

const std::map<std::string, FolderKind> FolderKinds{
  { "register", { "Registration report", { TransformName, WarpedName } } },
  { "batch", { "Registration report", { TransformName, WarpedName } } },
  { "evaluate", { "Registration evaluation", {} } },
  { "track", { "Cell tracks", {} } },
  { "cohort", { "Registrations", {} } },
  { "series", { "Motion correction report", { "corrected.nii.gz", "motion.tsv" } } },
  { "template", { "Template report", { "template.nii.gz" } } },
  { "segment", { "Segmentation report", { "labels.nii.gz", "volumes.csv" } } }
};

std::string
FirstBytesOf(const fs::path & file, std::size_t count)
{
  std::string bytes(fs::is_regular_file(file) ? std::min<std::uintmax_t>(count, fs::file_size(file)) : 0, 0);
  bytes.empty()
    ? void()
    : void(std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size())));
  return bytes;
}

Json
ParsedReport(const fs::path & file)
{
  return Json::parse(FirstBytesOf(file, std::size_t{ 1 } << 28U), nullptr, false);
}

// Empty for a file that is no report of ours.
std::string
CommandOf(const Json & report)
{
  return !report.contains("format_version") && !report.contains("mutual_information") ? ""
         : report.contains("command") && report["command"].is_string() ? report["command"].get<std::string>()
         : !report.contains("edge_alignment")                          ? ""
         : report.contains("inputs")                                   ? "batch"
                                                                       : "register";
}

std::vector<std::string>
FilesOfUnlistingReport(const Json & report, const FolderKind & kind)
{
  std::vector<std::string> names = report.value("exported", std::vector<std::string>());
  names.insert(names.end(), kind.results.begin(), kind.results.end());
  names.insert(names.end(), report.contains("rotated_bvec") ? 1 : 0, "rotated.bvec");
  const Json members =
    report.value("command", "") != "segment" ? report.value("members", Json::array()) : Json::array();
  for (std::size_t n = 0; n < members.size(); ++n)
  {
    names.insert(names.end(), members[n].value("verdict", "") != "failed" ? 1 : 0, TransformFileOf(n));
  }
  return names;
}

// These files say themselves what they are. A table whose columns the user has changed is no longer ours.
bool
IsSelfEvident(const fs::path & file, const std::string & command)
{
  const std::string start = FirstBytesOf(file, 400);
  const std::string header = start.substr(0, start.find('\n'));
  return file.extension() == ".html"
           ? start.find("<title>" + FolderKinds.at(command).title + "</title><style>\nbody { font:") !=
               std::string::npos
         : file.extension() == ".cbor"
           ? start.find("finputs") == 1
           : header.find(",dice") != std::string::npos && SummaryHeader().rfind(header, 0) == 0;
}
} // namespace

std::string
TransformFileOf(std::size_t member)
{
  const std::string number = std::to_string(member);
  return "transforms/" + std::string(4 - std::min<std::size_t>(number.size(), 4), '0') + number + ".h5";
}

OutputFolder::OutputFolder(const Context & context, fs::path folder, std::string command)
  : m_Context(context)
  , m_Folder(std::move(folder))
  , m_Command(std::move(command))
{
  if (std::error_code ignored; !fs::is_directory(m_Folder, ignored))
  {
    return;
  }
  const bool isCohort = m_Command == "cohort";
  for (const char * name : isCohort                  ? std::vector{ SummaryName, IndexName }
                           : m_Command == "template" ? std::vector{ PageName, CheckpointName }
                                                     : std::vector{ PageName })
  {
    IsSelfEvident(m_Folder / name, m_Command) ? void(m_Own.insert(name)) : void();
  }
  if (isCohort)
  {
    return;
  }
  TakeOwnFiles(m_Folder / ReportName);
  m_HasReport = m_Own.count(ReportName) > 0;
  // A run that was killed as it moved its files has left its report, and the one before, in its scratch folder.
  for (const fs::directory_entry & entry :
       fs::exists(m_Folder / ReportName) ? fs::directory_iterator() : fs::directory_iterator(m_Folder))
  {
    if (entry.path().filename().string().rfind(".clreg-", 0) == 0)
    {
      TakeOwnFiles(entry.path() / ReportName);
      TakeOwnFiles(entry.path() / ReplacedFolder / ReportName);
    }
  }
  // Deleting a report is how users have a result made again. Its page, or the cohort's table, still vouches for it.
  const fs::path summary = m_Folder.parent_path() / SummaryName;
  const auto     isListed = [&]
  {
    return m_Command == "batch" && IsSelfEvident(summary, "cohort") &&
           FirstBytesOf(summary, std::size_t{ 1 } << 30U).find('\n' + CsvText(m_Folder.filename().string()) + ',') !=
             std::string::npos;
  };
  if (!fs::exists(m_Folder / ReportName) && (m_Own.count(PageName) > 0 || isListed()))
  {
    m_Own.insert(FolderKinds.at(m_Command).results.begin(), FolderKinds.at(m_Command).results.end());
  }
}

void
OutputFolder::TakeOwnFiles(const fs::path & reportFile)
try
{
  const Json report = ParsedReport(reportFile);
  if (CommandOf(report) != m_Command)
  {
    return;
  }
  Json files = report.value("files", Json::object());
  for (const std::string & name : report.contains("files") ? std::vector<std::string>()
                                                           : FilesOfUnlistingReport(report, FolderKinds.at(m_Command)))
  {
    files[name] = nullptr;
  }
  m_Own.insert(ReportName);
  for (const auto & [name, bytes] : files.items())
  {
    // A report is a file like any other, and must not lead out of its folder.
    const bool isInside = fs::path(name).is_relative() && name.find("..") == std::string::npos;
    if (std::error_code ignored; isInside && fs::is_regular_file(m_Folder / name, ignored) &&
                                 (bytes.is_null() || bytes == fs::file_size(m_Folder / name)))
    {
      m_Own.insert(name);
    }
  }
}
catch (const Json::exception &) // NOLINT(bugprone-empty-catch): a report that has been changed vouches for nothing.
{
}

void
OutputFolder::Claim(std::vector<std::string> names)
{
  names.insert(names.end(), m_Own.begin(), m_Own.end());
  for (const std::string & name : names)
  {
    const fs::path  file = m_Folder / name;
    std::error_code ignored;
    const bool      exists = fs::exists(file, ignored);
    exists || m_Claimed.empty() ? CheckOutput(file, m_Context.protectedFiles) : void();
    if (exists && m_Own.count(name) == 0 && !m_Context.overwrites && !fs::is_empty(file))
    {
      throw InputError(file.string() + ": was not written by an earlier run of this command, and would be lost; "
                                       "name another folder, or give --overwrite");
    }
    m_Claimed.insert(name);
  }
}

void
OutputFolder::Publish(const ScratchWriter & write, Json * report)
{
  const auto writeAll = [&](const fs::path & scratch)
  {
    write(scratch);
    std::map<std::string, std::uintmax_t> files;
    for (const fs::directory_entry & entry : fs::recursive_directory_iterator(scratch))
    {
      if (entry.is_regular_file() && entry.path().extension() != ".html") // A page's size varies with its times.
      {
        files[entry.path().lexically_relative(scratch).generic_string()] = entry.file_size();
      }
    }
    // Also against what has appeared during the work.
    std::vector<std::string> names(m_Claimed.begin(), m_Claimed.end());
    std::transform(files.begin(), files.end(), std::back_inserter(names), [](const auto & file) { return file.first; });
    OutputFolder(m_Context, m_Folder, m_Command).Claim(names);
    if (report != nullptr)
    {
      (*report)["files"] = files;
      WriteText(scratch / ReportName, JsonText(*report));
    }
  };
  WriteTogether(m_Folder, m_Context.protectedFiles, writeAll, { m_Claimed.begin(), m_Claimed.end() });
}

void
OutputFolder::Clear() const
{
  m_Own.empty()
    ? void()
    : WriteTogether(m_Folder, m_Context.protectedFiles, [](const fs::path &) {}, { m_Own.begin(), m_Own.end() });
}
} // namespace clreg
