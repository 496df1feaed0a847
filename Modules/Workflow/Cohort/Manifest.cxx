#include "Workflow/Manifest.h"

#include "Compute/Text.h"
#include "IO/Csv.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "Output/OutputFolder.h"
#include "Pair/PairFiles.h"
#include "Pair/PlanFile.h"
#include "Workflow/Cohort.h"
#include "clregErrors.h"

#include <fstream>
#include <set>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

// "Fixed Mask", "fixed-mask" and "FixedMask" are one name.
std::string
KeyOf(std::string title)
{
  title.erase(std::remove_if(title.begin(), title.end(), [](unsigned char c) { return std::isalnum(c) == 0; }),
              title.end());
  title = Lowercase(title);
  static const std::map<std::string, std::string> aliases{ { "fixedimage", "fixed" },
                                                           { "movingimage", "moving" },
                                                           { "id", "name" } };
  return aliases.count(title) > 0 ? aliases.at(title) : title;
}

bool
IsHeader(const CsvRow & row)
{
  const auto has = [&row](const char * key)
  {
    return std::any_of(row.cells.begin(), row.cells.end(),
                       [key](const std::string & cell) { return KeyOf(cell) == key; });
  };
  return has("fixed") && has("moving");
}

// The separator is the one under which a header appears. What comes before it is left out.
std::vector<CsvRow>
RowsFromHeader(const std::string & text)
{
  if (text.find('\0') != std::string::npos)
  {
    throw InputError("is UTF-16, a workbook or not text; save it as CSV in UTF-8");
  }
  for (const char separator : { ',', ';', '\t', '|' })
  {
    std::vector<CsvRow> rows = ParseCsv(text, separator);
    rows.erase(rows.begin(), std::find_if(rows.begin(), rows.end(), IsHeader));
    if (!rows.empty())
    {
      return rows;
    }
  }
  throw InputError(
    "needs a header row that names the columns fixed and moving, separated by commas, semicolons or tabs");
}

std::map<std::string, std::size_t>
ColumnsOf(const CsvRow & header, std::string & ignored)
{
  std::map<std::string, std::size_t> columns;
  for (std::size_t column = 0; column < header.cells.size(); ++column)
  {
    const std::string key = KeyOf(header.cells[column]);
    const auto        isIt = [&key](const auto & option) { return KeyOf(option.key) == key; };
    if (key != "name" && std::none_of(FileOptions.begin(), FileOptions.end(), isIt))
    {
      ignored += key.empty() ? "" : (ignored.empty() ? "" : ", ") + header.cells[column];
    }
    else if (!columns.emplace(key, column).second)
    {
      throw InputError("has two columns for " + key);
    }
  }
  return columns;
}

std::string
FolderNameFor(std::string name)
{
  constexpr std::size_t longest = 120;
  const auto            isUnsafe = [](unsigned char c)
  { return c < ' ' || std::string_view(R"(/\:*?"<>|)").find(static_cast<char>(c)) != std::string_view::npos; };
  std::replace_if(name.begin(), name.end(), isUnsafe, '_');
  return (name.front() == '.' ? "_" : "") + name.substr(0, longest);
}

// The dot marks where the user's own words begin.
std::string
BaseOf(const fs::path & folder)
{
  return (folder / "." / "").string();
}

std::string
Absolute(const fs::path & folder, const std::string & path)
{
  // "[FILE,1]" names a transform's inverse.
  const std::size_t start = path.rfind('[', 0) == 0 && path.back() == ']' ? 1 : 0;
  return path.empty() ? path : path.substr(0, start) + (fs::path(BaseOf(folder)) / path.substr(start)).string();
}

std::vector<CohortPair>
PairsOf(const std::vector<CsvRow> & rows,
        const fs::path &            folder,
        const RegisterOptions &     shared,
        std::string &               ignored)
{
  const std::map<std::string, std::size_t> columns = ColumnsOf(rows.front(), ignored);
  std::vector<CohortPair>                  pairs;
  std::set<std::string>                    taken{ SummaryName, IndexName };
  for (auto row = rows.begin() + 1; row != rows.end(); ++row)
  {
    const std::string line = "line " + std::to_string(row->line);
    const auto        cell = [&](const std::string & key)
    { return columns.count(key) > 0 && columns.at(key) < row->cells.size() ? row->cells[columns.at(key)] : ""; };
    if (!row->isClosed || row->cells.size() > rows.front().cells.size())
    {
      throw InputError(line + (row->isClosed
                                 ? " has more cells than the header; put quotes around a cell that holds the separator"
                                 : " opens a quote that never closes"));
    }
    CohortPair & pair = pairs.emplace_back(CohortPair{ cell("name"), shared });
    for (const auto & [key, member, help] : FileOptions)
    {
      const std::string own = cell(KeyOf(key));
      pair.options.*member = own.empty() ? Absolute(fs::current_path(), shared.*member) : Absolute(folder, own);
    }
    if (pair.options.fixed.empty() || pair.options.moving.empty())
    {
      throw InputError(line + " lacks its " + (pair.options.fixed.empty() ? "fixed" : "moving") + " image");
    }
    const std::string file = fs::path(pair.options.moving).filename().string();
    pair.name = FolderNameFor(!pair.name.empty() ? pair.name
                                                 : std::to_string(pairs.size()) + "-" +
                                                     file.substr(0, file.size() - ExtensionOf(file).size()));
    if (!taken.insert(Lowercase(pair.name)).second)
    {
      throw InputError(line + ": the name '" + pair.name + "' is taken");
    }
    pair.options.folder = (fs::path(Absolute(fs::current_path(), shared.folder)) / pair.name).string();
    pair.options.isOfBatch = true;
  }
  return pairs;
}

// Pairs run in any order, so none may read what any of them writes.
void
CheckApart(const std::vector<CohortPair> & pairs)
{
  std::error_code                 ignored;
  std::map<fs::path, std::string> owners;
  for (const CohortPair & pair : pairs)
  {
    owners[fs::weakly_canonical(pair.options.folder, ignored)] = pair.name;
  }
  for (const CohortPair & pair : pairs)
  {
    std::vector<std::string> arguments(FileOptions.size() + 1, pair.options.plan);
    std::transform(FileOptions.begin(), FileOptions.end(), arguments.begin(),
                   [&](const FileOption & option) { return pair.options.*option.member; });
    for (const ChannelFiles & channel : pair.options.channels)
    {
      arguments.insert(arguments.end(), { channel.fixed, channel.moving });
    }
    for (const std::string & argument : arguments)
    {
      const fs::path file = fs::weakly_canonical(PathIn(argument), ignored);
      if (const auto owner = owners.find(file.parent_path());
          owner != owners.end() && IsResultName(file.filename().string()))
      {
        throw InputError(argument + " is an input, which the results of '" + owner->second + "' would overwrite");
      }
    }
  }
}
} // namespace

Manifest
ReadManifest(const std::string & path, const RegisterOptions & shared)
{
  CheckReadable(path);
  std::ifstream   file(path, std::ios::binary);
  RegisterOptions options = shared;
  for (std::string & parameters : options.parameters)
  {
    parameters = Absolute(fs::current_path(), parameters);
  }
  for (ChannelFiles & channel : options.channels)
  {
    channel = { Absolute(fs::current_path(), channel.fixed), Absolute(fs::current_path(), channel.moving),
                channel.weight };
  }
  options.plan = Absolute(fs::current_path(), options.plan);
  const auto read = [&]
  {
    const std::vector<CsvRow> rows = RowsFromHeader(WithPlainLineEnds(file));
    if (rows.size() < 2 || rows.size() > MostPairs + 1)
    {
      throw InputError(rows.size() < 2 ? "has no pairs" : "has more than a million pairs");
    }
    std::string    ignored;
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path());
    Manifest manifest{ PairsOf(rows, folder, options, ignored), {}, { BaseOf(folder), BaseOf(fs::current_path()) } };
    CheckApart(manifest.pairs);
    manifest.warning = ignored.empty() ? "" : path + ": these columns mean nothing here, and are ignored: " + ignored;
    return manifest;
  };
  return Naming(path, read);
}

std::vector<CohortPair>
ReadCohort(Context & context, const std::string & manifest, const RegisterOptions & shared)
{
  context.Protect(manifest);
  OutputFolder(context, shared.folder, "cohort").Claim({ SummaryName, IndexName });
  if (!shared.plan.empty())
  {
    ReadPlan(context, shared.plan); // One line for a bad plan, and not one for each pair.
  }
  const auto [pairs, warning, bases] = ReadManifest(manifest, shared);
  context.bases = bases;
  for (const CohortPair & pair : pairs) // A folder that an earlier run made is checked when its pair must run again.
  {
    OutputFolder output(context, context.AsGiven(pair.options.folder), "batch");
    output.HasReport() || !fs::exists(pair.options.folder)
      ? void()
      : output.Claim({ TransformName, WarpedName, ReportName, PageName });
  }
  context.Warn(warning);
  return pairs;
}
} // namespace clreg
