#include "Group/GroupFolder.h"

#include "Compute/Text.h"
#include "GroupHtml.h"
#include "IO/Base64.h"
#include "IO/Outputs.h"
#include "IO/SeriesFile.h"
#include "Workflow/RegisterOptions.h"

#include <future>

namespace clreg
{
namespace
{
constexpr std::size_t MostNamedMembers = 20;

/** Files are first read several at a time, since inflating one takes longer than a GPU takes to register it. */
struct KeptImages
{
  Context &                    context;
  std::vector<std::string>     names;
  std::map<std::size_t, Image> kept{};
  std::size_t                  room = HostMemoryForImages() / 2;
  std::size_t                  unread = 0;

  Image
  Read(std::size_t n)
  {
    if (n == unread)
    {
      ReadAhead();
    }
    if (kept.count(n) == 0)
    {
      return context.ReadImage(names[n]);
    }
    context.Warn(std::exchange(kept.at(n).warning, {}));
    return kept.at(n);
  }

  void
  ReadAhead()
  {
    std::map<std::size_t, std::future<Image>> reads;
    for (; unread < names.size() && room > 0 && static_cast<int>(reads.size()) < std::min(context.execution.threads, 8);
         ++unread)
    {
      reads[unread] =
        std::async(std::launch::async, &Context::Load, &context, names[unread], Channels::ToLuminance, false, nullptr);
    }
    for (auto & [n, read] : reads)
    {
      try
      {
        const Image image = read.get();
        room -= std::min(room, image.view.Bytes());
        kept.emplace(n, image);
      }
      catch (const InputError &) // NOLINT(bugprone-empty-catch): it fails again when it is asked for.
      {
      }
    }
  }
};
} // namespace

std::vector<Option>
GroupValues::After(std::vector<Option> options, const std::string & results)
{
  options.push_back(
    Required(Value<std::string>("-o,--output", folder, "The folder for " + results + " and the reports")));
  options.push_back(Value<bool>("--no-html", skipsPage, "Leave out report.html"));
  return options;
}

HeldImage
Held(const Image & image)
{
  return { image.View(), image.pixels };
}

ImageGroup
GroupOf(Context & context, const std::vector<std::string> & names, int dimension, std::vector<Image> * grids)
{
  std::string first = "the image";
  for (const std::string & name : names)
  {
    const Image grid = context.ReadGrid(name);
    const int   own = grid.dimension;
    grids != nullptr ? grids->push_back(grid) : void();
    first = dimension == 0 ? name : first;
    dimension = dimension == 0 ? own : dimension;
    if (own != dimension)
    {
      throw InputError(Joined(
        { name + ":", "is", std::to_string(own) + "-D, but", first, "is", std::to_string(dimension) + "-D" }, " "));
    }
  }
  const auto images = std::make_shared<KeptImages>(KeptImages{ context, names });
  return { dimension > 0 ? dimension : 3, names, [images](std::size_t n) { return Held(images->Read(n)); } };
}

Json
GroupReportOf(const Context &                  context,
              const std::string &              command,
              int                              dimension,
              const BackendReport &            backend,
              Verdict                          verdict,
              const std::vector<std::string> & reasons)
{
  return { { "format_version", 1 },
           { "version", CLREG_VERSION },
           { "command", command },
           { "dimension", dimension },
           { "backend", NameOf(backend.used) },
           { "device", backend.device },
           { "fallback_reason", backend.fallbackReason },
           { "threads", context.execution.threads },
           { "verdict", NameOf(verdict) },
           { "verdict_reasons", reasons },
           { "warnings", context.warnings } };
}

GroupFolder::GroupFolder(
  Context & context, std::string command, GroupValues values, std::vector<std::string> results, std::size_t transforms)
  : m_Context(context)
  , m_Command(std::move(command))
  , m_Values(std::move(values))
  , m_Results(std::move(results))
  , m_Transforms(transforms)
  , m_Output(context, m_Values.folder, m_Command)
{
  if (m_Values.folder.empty())
  {
    return;
  }
  std::vector<std::string> files = m_Results;
  files.insert(files.end(), { ReportName, PageName });
  // Any numbered transform there would pass for a member's.
  const std::filesystem::path numbered = std::filesystem::path(m_Values.folder) / "transforms";
  transforms > 0 ? context.CheckOutput((numbered / "0000.h5").string()) : void();
  std::error_code ignored;
  for (const auto & entry :
       transforms > 0 ? std::filesystem::directory_iterator(numbered, ignored) : std::filesystem::directory_iterator())
  {
    const std::string name = TransformFileOf(std::strtoul(entry.path().filename().string().c_str(), nullptr, 10));
    files.insert(files.end(), name == "transforms/" + entry.path().filename().string() ? 1 : 0, name);
  }
  m_Output.Claim(files);
}

void
GroupFolder::Describe(const ImageGroup & group, const GroupReport & outcome)
{
  Json                     members = Json::array();
  std::vector<std::string> reasons;
  for (std::size_t n = 0; n < outcome.members.size(); ++n)
  {
    const GroupMember & member = outcome.members[n];
    m_Context.madeTransforms.push_back({ group.dimension, member.transform });
    members.push_back({ { "name", group.names[n] },
                        { "verdict", NameOf(member.verdict) },
                        { "verdict_reasons", member.reasons },
                        { "correlation", member.correlation } });
    if (member.verdict != Verdict::Good)
    {
      reasons.push_back(group.names[n] + (member.IsUsable() ? " is doubtful: " : " failed: ") +
                        Joined(member.reasons, "; "));
    }
  }
  if (const std::size_t count = reasons.size(); count > MostNamedMembers)
  {
    reasons.resize(MostNamedMembers);
    reasons.push_back(std::to_string(count - MostNamedMembers) + " more are not good; report.json names them");
  }
  std::for_each(reasons.begin(), reasons.end(), [this](const std::string & reason) { m_Context.Warn(reason); });
  const auto usable =
    std::count_if(outcome.members.begin(), outcome.members.end(), std::mem_fn(&GroupMember::IsUsable));
  m_Context.hasFailedVerdict = static_cast<std::size_t>(usable) < members.size();
  const Verdict verdict = reasons.empty()                                         ? Verdict::Good
                          : 2 * static_cast<std::size_t>(usable) < members.size() ? Verdict::Failed
                                                                                  : Verdict::Doubtful;
  report = GroupReportOf(m_Context, m_Command, group.dimension, outcome.backend, verdict, reasons);
  report["members"] = members;
  report["seconds"]["fit"] = std::chrono::duration<double>(Clock::now() - m_Start).count();
}

void
GroupFolder::Show(const std::string & title, const std::vector<PlanePictures> & planes, Image PlanePictures::*picture)
{
  m_Rows.push_back({ title, planes, picture });
}

std::string
GroupFolder::Page(const std::string & heading, const Json & own) const
{
  Json fields = report;
  fields.update({ { "heading", heading }, { "hasLabels", report.contains("labels") } });
  fields.update(own);
  for (const Row & row : m_Rows)
  {
    Json & entry = fields["rows"].emplace_back(Json{ { "title", row.title } });
    for (const PlanePictures & plane : row.planes)
    {
      Image picture = plane.*row.picture;
      picture.view.indexToWorld = {};
      entry["planes"].push_back({ { "caption", plane.name },
                                  { "width", 100 * std::min(plane.aspect, 1.0) },
                                  { "aspect", Figure(plane.aspect, 5) },
                                  { "picture", EncodeBase64(EncodePng(picture)) } });
    }
  }
  return RenderPage(GroupSource, fields);
}

void
GroupFolder::Save(const std::string &                                        heading,
                  const Json &                                               shown,
                  const std::function<void(const std::filesystem::path &)> & write)
{
  m_Context.madeReport = JsonText(report);
  const std::filesystem::path folder = m_Values.folder;
  if (folder.empty())
  {
    return;
  }
  const std::vector<StoredTransform> & transforms = m_Context.madeTransforms;
  const auto                           writeAll = [&](const std::filesystem::path & scratch)
  {
    write(scratch);
    for (std::size_t n = 0; n < m_Transforms; ++n)
    {
      std::filesystem::create_directory((scratch / TransformFileOf(n)).parent_path());
      transforms[n].chain.empty() ? void() : WriteTransform(transforms[n], scratch / TransformFileOf(n));
    }
    WantsPage() ? WriteText(scratch / PageName, Page(heading, shown)) : void();
  };
  m_Output.Publish(writeAll, &report);
  m_Context.madeReport = JsonText(report);
  const std::string device = report["device"];
  Tell(m_Context.onSummary, "Verdict     " + report["verdict"].get<std::string>() + "\nTime        " +
                              Figure(report["seconds"]["fit"], 3) + " s to fit\nBackend     " +
                              report["backend"].get<std::string>() + (device.empty() ? "" : " on " + device) +
                              "\nResults     " + m_Results.front() + " and " + (WantsPage() ? PageName : ReportName) +
                              " in " + folder.string() + '\n');
}
} // namespace clreg
