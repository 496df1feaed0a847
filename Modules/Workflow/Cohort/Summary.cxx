#include "Workflow/Summary.h"

#include "Cohort/Csv.h"
#include "Compute/Text.h"
#include "IO/Outputs.h"
#include "Report/Html.h"

#include <numeric>

namespace clreg
{
namespace
{
struct Column
{
  const char * name;
  const char * title; ///< On the page, which leaves out those without one.
  const char * place; ///< In the report.
};

constexpr std::array<Column, 9> Columns{ { { "backend", "Backend", "/backend" },
                                           { "device", nullptr, "/device" },
                                           { "seconds", "Seconds", "/seconds/register" },
                                           { "mutual_information_before", nullptr, "/mutual_information/before" },
                                           { "mutual_information", "MI, nats", "/mutual_information/after" },
                                           { "edge_alignment", "Edge alignment", "/edge_alignment" },
                                           { "overlap", nullptr, "/overlap" },
                                           { "landmark_error", "Landmarks, mm", "/landmark_error/after/mean" },
                                           { "dice", "Dice", "/dice/after" } } };

constexpr const char * Style = R"(
th, td:not(.words) { white-space: nowrap; } .failed td:nth-child(2) { color: #c62828; font-weight: 600; }
.doubtful td:nth-child(2) { color: #b26a00; font-weight: 600; }
)";

Json
ValueAt(const PairOutcome & outcome, const std::string & place)
{
  const Json::json_pointer pointer(place);
  return outcome.report.contains(pointer) ? outcome.report.at(pointer) : Json();
}

std::string
Cell(const Json & value, int decimals, std::string (*asText)(const std::string &))
{
  return value.is_number() ? Figure(value, decimals) : value.is_string() ? asText(value) : "";
}

std::string
Table(const std::vector<CohortPair> & pairs, const std::vector<PairOutcome> & outcomes)
{
  std::ostringstream table;
  table << "name,fixed,moving,status,message";
  for (const Column & column : Columns)
  {
    table << ',' << column.name;
  }
  for (std::size_t n = 0; n < pairs.size(); ++n)
  {
    table << '\n'
          << CsvText(pairs[n].name) << ',' << CsvText(pairs[n].options.fixed) << ',' << CsvText(pairs[n].options.moving)
          << ',' << outcomes[n].Status() << ',' << CsvText(outcomes[n].Message());
    for (const Column & column : Columns)
    {
      table << ',' << Cell(ValueAt(outcomes[n], column.place), 6, CsvText);
    }
  }
  return table.str() + '\n';
}

std::string
LinkTo(const CohortPair & pair)
{
  std::ostringstream address;
  for (const unsigned char letter : pair.name)
  {
    std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.'
      ? address << letter
      : address << '%' << std::hex << std::setfill('0') << std::setw(2) << int{ letter };
  }
  return "<a href='" + address.str() + "/" + (pair.options.skipsPage ? ReportName : PageName) + "'>" +
         Escaped(pair.name) + "</a>";
}

// Among results with no warning, poorly aligned edges are the best reason to look.
std::vector<std::size_t>
WorstFirst(const std::vector<PairOutcome> & outcomes)
{
  std::vector<std::pair<int, double>> ranks;
  for (const PairOutcome & outcome : outcomes)
  {
    const Json alignment = ValueAt(outcome, "/edge_alignment");
    ranks.emplace_back(outcome.Status() == "failed"     ? 0
                       : outcome.Status() == "doubtful" ? 1
                                                        : 2,
                       alignment.is_number() ? alignment.get<double>() : 0);
  }
  std::vector<std::size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&ranks](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
  return order;
}

std::string
Page(const std::vector<CohortPair> & pairs, const std::vector<PairOutcome> & outcomes)
{
  std::vector<Column> shown;
  std::copy_if(Columns.begin(), Columns.end(), std::back_inserter(shown),
               [&](const Column & column)
               {
                 const auto hasIt = [&column](const PairOutcome & outcome)
                 { return !ValueAt(outcome, column.place).is_null(); };
                 return column.title != nullptr && std::any_of(outcomes.begin(), outcomes.end(), hasIt);
               });
  std::ostringstream page;
  page << PageHead("Registrations", Style) << "<p>" << Tally(outcomes)
       << ". The worst come first. Warnings catch most failures, not all.</p>\n<table><tr><th>Pair</th><th>Status</th>";
  for (const Column & column : shown)
  {
    page << "<th>" << column.title << "</th>";
  }
  page << "<th>Message</th></tr>\n";
  for (const std::size_t n : WorstFirst(outcomes))
  {
    const std::string status = outcomes[n].Status();
    page << "<tr class='" << status << "'><td title='" << Escaped(pairs[n].options.moving) << "'>"
         << (status == "failed" ? Escaped(pairs[n].name) : LinkTo(pairs[n])) << "</td><td>" << status << "</td>";
    for (const Column & column : shown)
    {
      page << "<td>" << Cell(ValueAt(outcomes[n], column.place), 3, Escaped) << "</td>";
    }
    page << "<td class='words'>" << Escaped(outcomes[n].Message()) << "</td></tr>\n";
  }
  return page.str() + "</table></body></html>\n";
}
} // namespace

std::string
PairOutcome::Status() const
{
  return report.is_null() ? "failed" : Message().empty() ? "ok" : "doubtful";
}

std::string
PairOutcome::Message() const
{
  std::string message = error;
  for (const Json & warning : ValueAt(*this, "/warnings"))
  {
    message += (message.empty() ? "" : "; ") + warning.get<std::string>();
  }
  std::replace(message.begin(), message.end(), '\n', ' ');
  return message;
}

std::string
Tally(const std::vector<PairOutcome> & outcomes)
{
  std::string tally;
  for (const std::string status : { "ok", "doubtful", "failed" })
  {
    const auto count = std::count_if(outcomes.begin(), outcomes.end(),
                                     [&](const PairOutcome & outcome) { return outcome.Status() == status; });
    tally += (tally.empty() ? "" : ", ") + std::to_string(count) + " " + status;
  }
  return tally;
}

void
WriteSummary(const std::string &              folder,
             const std::vector<CohortPair> &  pairs,
             const std::vector<PairOutcome> & outcomes)
{
  WriteTogether(folder,
                [&](const std::filesystem::path & scratch)
                {
                  WriteText(scratch / SummaryName, Table(pairs, outcomes));
                  WriteText(scratch / IndexName, Page(pairs, outcomes));
                });
}
} // namespace clreg
