#include "Cohort/Batch.h"
#include "Compute/Text.h"
#include "IO/Csv.h"
#include "IO/Outputs.h"
#include "IndexHtml.h"
#include "Output/OutputFolder.h"
#include "Report/Json.h"

#include <fstream>

namespace clreg
{
namespace
{
constexpr std::size_t MostThumbnailBytes = 10'000'000; // The worst pairs get them.

struct Column
{
  const char * name;
  const char * title; ///< On the page, which leaves out those without one.
  const char * place; ///< In the report.
};

constexpr std::array<Column, 11> Columns{ { { "backend", "Backend", "/backend" },
                                            { "device", nullptr, "/device" },
                                            { "seconds", "Seconds", "/seconds/register" },
                                            { "mutual_information_before", nullptr, "/mutual_information/before" },
                                            { "mutual_information", "Mutual information", "/mutual_information/after" },
                                            { "edge_alignment", "Edge alignment", "/edge_alignment" },
                                            { "overlap", nullptr, "/overlap" },
                                            { "landmark_error", "Landmark error", "/landmark_error/after/mean" },
                                            { "dice", "Dice", "/dice/after" },
                                            { "verdict", nullptr, "/verdict" },
                                            { "version", nullptr, "/version" } } };

struct Row
{
  const CohortPair *               pair;
  std::string                      status;
  std::string                      message;
  std::array<Json, Columns.size()> cells{};
  std::pair<int, double>           rank{}; ///< The worst is the least.
  bool                             hasResult = false;
  std::string                      unit{};
};

// Among results with no warning, poorly aligned edges are the best reason to look.
Row
RowOf(const CohortPair & pair, const PairOutcome & outcome)
{
  const auto [status, message] = StatusOf(outcome);
  // A resumed pair keeps the version that registered it. Reports without one are from 0.1.0.
  Json report{ { "version", outcome.report.empty() ? CLREG_VERSION : "0.1.0" } };
  report.update(outcome.report.empty() ? Json::object() : Json::parse(outcome.report));
  Row row{ &pair, status, message };
  std::transform(Columns.begin(), Columns.end(), row.cells.begin(),
                 [&report](const Column & column) { return report.value(Json::json_pointer(column.place), Json()); });
  const Json alignment = report.value("edge_alignment", Json());
  const Json verdict = report.value("verdict", Json());
  row.unit = report.value("unit", "");
  row.hasResult = !outcome.report.empty();
  row.rank = { !row.hasResult          ? 0
               : verdict == "failed"   ? 1
               : verdict == "doubtful" ? 2
               : status == "doubtful"  ? 3
                                       : 4,
               alignment.is_number() ? alignment.get<double>() : 0 };
  return row;
}

std::string
Table(const Context & context, const std::vector<Row> & rows)
{
  std::ostringstream table;
  table << SummaryHeader();
  for (const Row & row : rows)
  {
    table << '\n'
          << CsvText(row.pair->name) << ',' << CsvText(context.AsGiven(row.pair->options.fixed)) << ','
          << CsvText(context.AsGiven(row.pair->options.moving)) << ',' << row.status << ','
          << CsvText(context.AsGiven(row.message));
    for (const Json & cell : row.cells)
    {
      table << ',' << (cell.is_number() ? Figure(cell, 6) : cell.is_string() ? CsvText(cell) : "");
    }
  }
  return table.str() + '\n';
}

std::string
AddressOf(const CohortPair & pair)
{
  std::ostringstream address;
  for (const unsigned char letter : pair.name)
  {
    std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.'
      ? address << letter
      : address << '%' << std::hex << std::setfill('0') << std::setw(2) << int{ letter };
  }
  return address.str() + "/" + (pair.options.skipsPage ? ReportName : PageName);
}

// A pair's page starts with it, as its icon. Empty if it has none, as from 0.1.0.
std::string
ThumbnailOf(const CohortPair & pair)
{
  const std::string opening = "<link rel='icon' href='data:image/jpeg;base64,";
  std::ifstream     page(std::filesystem::path(pair.options.folder) / PageName);
  for (std::string line; std::getline(page, line) && line.find("<body>") == std::string::npos;)
  {
    if (line.rfind(opening, 0) == 0)
    {
      return line.substr(opening.size(), line.find('\'', opening.size()) - opening.size());
    }
  }
  return {};
}

std::string
Page(const Context & context, std::vector<Row> rows, const std::string & tally)
{
  std::stable_sort(rows.begin(), rows.end(), [](const Row & a, const Row & b) { return a.rank < b.rank; });
  Json        page{ { "heading", "Registrations" }, { "tally", tally } };
  std::size_t thumbnailBytes = 0;
  for (const Row & row : rows)
  {
    const std::string thumbnail = row.hasResult && thumbnailBytes < MostThumbnailBytes ? ThumbnailOf(*row.pair) : "";
    thumbnailBytes += thumbnail.size();
    page["rows"].push_back({ { "name", row.pair->name },
                             { "thumbnail", thumbnail.empty() ? Json() : Json(thumbnail) },
                             { "moving", context.AsGiven(row.pair->options.moving) },
                             { "address", row.hasResult ? Json(AddressOf(*row.pair)) : Json() },
                             { "status", row.status },
                             { "message", row.message } });
  }
  for (std::size_t column = 0; column < Columns.size(); ++column)
  {
    if (Columns[column].title != nullptr &&
        std::any_of(rows.begin(), rows.end(), [column](const Row & row) { return !row.cells[column].is_null(); }))
    {
      page["titles"].push_back(Columns[column].title);
      for (std::size_t n = 0; n < rows.size(); ++n)
      {
        const Json & cell = rows[n].cells[column];
        const bool   isLength = Columns[column].name == std::string("landmark_error") && cell.is_number();
        page["rows"][n]["cells"].push_back(isLength         ? Json(Figure(cell, 3) + ' ' + rows[n].unit)
                                           : cell.is_null() ? ""
                                                            : cell);
      }
    }
  }
  return RenderPage(IndexSource, page);
}
} // namespace

std::pair<std::string, std::string>
StatusOf(const PairOutcome & outcome)
{
  const Json  report = outcome.report.empty() ? Json{ { "verdict", "failed" } } : Json::parse(outcome.report);
  std::string message = Joined(report.value("warnings", std::vector{ outcome.error }), "; ");
  std::replace(message.begin(), message.end(), '\n', ' ');
  return { report.value("verdict", "") == "failed" ? "failed" : message.empty() ? "ok" : "doubtful", message };
}

std::string
SummaryHeader()
{
  std::string header = "name,fixed,moving,status,message";
  for (const Column & column : Columns)
  {
    header.append(",").append(column.name);
  }
  return header;
}

std::string
WriteSummary(const Context &                  context,
             const std::string &              folder,
             const std::vector<CohortPair> &  pairs,
             const std::vector<PairOutcome> & outcomes)
{
  std::vector<Row> rows(pairs.size());
  std::transform(pairs.begin(), pairs.end(), outcomes.begin(), rows.begin(), RowOf);
  std::vector<std::string> counts{ "ok", "doubtful", "failed" };
  for (std::string & status : counts)
  {
    status.insert(0, std::to_string(std::count_if(rows.begin(), rows.end(),
                                                  [&status](const Row & row) { return row.status == status; })) +
                       " ");
  }
  const auto write = [&](const std::filesystem::path & scratch)
  {
    WriteText(scratch / SummaryName, Table(context, rows));
    WriteText(scratch / IndexName, Page(context, rows, Joined(counts, ", ")));
  };
  OutputFolder output(context, folder, "cohort");
  output.Claim({ SummaryName, IndexName });
  output.Publish(write, nullptr);
  return Joined(counts, ", ");
}
} // namespace clreg
