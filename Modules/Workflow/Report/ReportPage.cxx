#include "Compute/Text.h"
#include "Report/Html.h"
#include "Report/ReportStyle.h"
#include "Workflow/Report.h"

#include <sstream>

namespace clreg
{
namespace
{
using Iteration = std::vector<IterationReport>::const_iterator;

std::string
Shown(const Json & value)
{
  if (value.is_array())
  {
    std::string list;
    for (const Json & item : value)
    {
      list += (list.empty() ? "" : ", ") + Shown(item);
    }
    return list;
  }
  return value.is_string() ? Escaped(value) : value.is_number_float() ? Figure(value, 3) : value.dump();
}

class Page
{
public:
  Page(const Json & report, PictureCoder coder)
    : m_Report(report)
    , m_Coder(std::move(coder))
  {
    m_Html << PageHead("Registration report", ReportStyle) << "<table>";
    AddRow("Fixed", { report["fixed"] });
    AddRow("Moving", { report["moving"] });
    m_Html << "</table>\n";
  }

  void
  AddVerdict()
  {
    const Json & warnings = m_Report["warnings"];
    if (warnings.empty())
    {
      m_Html
        << "<p class='verdict'>No sign of failure was found. Check the pictures before you rely on the result.</p>\n";
      return;
    }
    m_Html << "<div class='verdict doubtful'><strong>Warnings</strong><ul>";
    for (const Json & warning : warnings)
    {
      m_Html << "<li>" << Shown(warning) << "</li>";
    }
    m_Html << "</ul></div>\n";
  }

  void
  AddScores()
  {
    m_Html << "<table><tr><th></th><th>Before</th><th>After</th></tr>";
    const Json & information = m_Report["mutual_information"];
    AddRow("Mutual information, nats", { information["before"], information["after"] });
    for (const std::string measure : { "mean", "median", "max" })
    {
      if (const auto errors = m_Report.find("landmark_error"); errors != m_Report.end())
      {
        AddRow("Landmark error, " + measure + ", mm", { (*errors)["before"][measure], (*errors)["after"][measure] });
      }
    }
    if (const auto dice = m_Report.find("dice"); dice != m_Report.end())
    {
      AddRow("Mean Dice", { (*dice)["before"], (*dice)["after"] });
    }
    m_Html << "</table>\n";
  }

  void
  AddPictures(const std::vector<PlanePictures> & planes)
  {
    m_Html << "<h2>Alignment</h2><p class='note'>The wipe has the fixed image on the left and the moving one on the "
              "right. Edges should run on across the seams.</p>"
           << ReportControls;
    AddPlanes(planes, ", before",
              [this](const PlanePictures & plane) { return Picture(plane.fixed) + Picture(plane.before, "over"); });
    AddPlanes(planes, ", after",
              [this](const PlanePictures & plane) { return Picture(plane.fixed) + Picture(plane.after, "over"); });
    m_Html << "<h2>Jacobian</h2><p class='note'>Volume in the moving image over volume in the fixed one: 1/"
           << DeepestVolumeChange << " <span class='scale'></span> " << DeepestVolumeChange
           << ". A fold would be black.</p>";
    AddPlanes(planes, "", [this](const PlanePictures & plane) { return Picture(plane.jacobian); });
  }

  void
  AddConvergence(const std::vector<IterationReport> & history)
  {
    m_Html
      << "<h2>Convergence</h2><p class='note'>The metric at every fifth iteration of each level; higher is better. "
         "Each plot has its own scale.</p><div class='plots'>";
    for (auto first = history.begin(), end = first; first != history.end(); first = end)
    {
      end = std::find_if(first, history.end(),
                         [first](const IterationReport & next) {
                           return next.shrink != first->shrink || next.stage != first->stage ||
                                  next.measure != first->measure;
                         });
      AddPlot(first, end);
    }
    m_Html << "</div>\n";
  }

  void
  AddDetails()
  {
    m_Html << "<div class='columns'><div><h2>Run</h2><table>";
    for (const char * key : { "backend", "device", "fallback_reason", "threads", "transform", "metric", "start",
                              "overlap", "edge_alignment", "edge_sharpness", "contrast_agreement", "volume_change" })
    {
      AddEntry(key, m_Report[key]);
    }
    m_Html << "</table></div><div><h2>Settings</h2><table>";
    for (const auto & [key, value] : m_Report["settings"].items())
    {
      AddEntry(key, value);
    }
    m_Html << "</table></div><div><h2>Seconds</h2><table>";
    for (const auto & [key, value] : m_Report["seconds"].items())
    {
      AddEntry(key, value);
    }
    for (const Json & stage : m_Report["stages"])
    {
      AddRow("Stage: " + stage["name"].get<std::string>(), { stage["seconds"] });
    }
    m_Html << "</table></div></div>\n";
    const Json ignored = m_Report.value("ignored_keys", Json::object());
    for (const auto & [file, keys] : ignored.items())
    {
      m_Html << "<p class='note'>Ignored in " << Escaped(file) << ": " << Shown(keys) << "</p>\n";
    }
  }

  std::string
  Text() const
  {
    return m_Html.str() + "</body></html>\n";
  }

private:
  void
  AddRow(const std::string & title, const std::vector<Json> & cells)
  {
    m_Html << "<tr><th>" << Escaped(title) << "</th>";
    for (const Json & cell : cells)
    {
      m_Html << "<td>" << Shown(cell) << "</td>";
    }
    m_Html << "</tr>";
  }

  void
  AddEntry(std::string key, const Json & value)
  {
    std::replace(key.begin(), key.end(), '_', ' ');
    key[0] = static_cast<char>(std::toupper(key[0]));
    if (!Shown(value).empty())
    {
      AddRow(key, std::vector<Json>(1, value));
    }
  }

  std::string
  Picture(const Image & image, const std::string & style = {}) const
  {
    Image plain = image;
    plain.view.indexToWorld = {};
    return "<img alt='' class='" + style + "' src='data:image/png;base64," + m_Coder(plain) + "'>";
  }

  void
  AddPlanes(const std::vector<PlanePictures> &                        planes,
            const std::string &                                       when,
            const std::function<std::string(const PlanePictures &)> & pictures)
  {
    m_Html << "<div class='planes'>";
    for (const PlanePictures & plane : planes)
    {
      m_Html << "<figure><div class='frame'><div class='picture' style='width:"
             << Figure(100 * std::min(plane.aspect, 1.0), 3) << "%;aspect-ratio:" << Figure(plane.aspect, 5) << "'>"
             << pictures(plane) << "</div></div><figcaption>" << plane.name << when << "</figcaption></figure>\n";
    }
    m_Html << "</div>";
  }

  void
  AddPlot(Iteration first, Iteration end)
  {
    const auto [lowest, highest] =
      std::minmax_element(first, end, [](const auto & a, const auto & b) { return a.metric < b.metric; });
    const double span = std::max(highest->metric - lowest->metric, 1e-9);
    m_Html << "<figure><svg viewBox='0 0 140 80' role='img'><polyline points='";
    for (auto next = first; next != end; ++next)
    {
      m_Html << Figure(
                  5 + 130 * static_cast<double>(next - first) / std::max(static_cast<double>(end - first - 1), 1.0), 1)
             << ',' << Figure(74 - 68 * (next->metric - lowest->metric) / span, 1) << ' ';
    }
    m_Html << "'/></svg><figcaption>" << first->stage << " 1/" << first->shrink << ", " << first->measure << "<br>"
           << Figure(first->metric, 3) << " to " << Figure(end[-1].metric, 3) << "</figcaption></figure>\n";
  }

  const Json &       m_Report;
  PictureCoder       m_Coder;
  std::ostringstream m_Html;
};
} // namespace

std::string
ReportPage(const Json &                         report,
           const std::vector<IterationReport> & history,
           const std::vector<PlanePictures> &   planes,
           const PictureCoder &                 coder)
{
  Page page(report, coder);
  page.AddVerdict();
  page.AddScores();
  page.AddPictures(planes);
  if (!history.empty())
  {
    page.AddConvergence(history);
  }
  page.AddDetails();
  return page.Text();
}
} // namespace clreg
