#include "Pair/PlanFile.h"
#include "Compute/Text.h"
#include "IO/Paths.h"

#include <cmath>
#include <fstream>
#include <set>

namespace clreg
{
namespace
{
constexpr int         FormatVersion = 1;
constexpr std::size_t MostPlanBytes = std::size_t{ 1 } << 22U;
constexpr int         Deepest = 16;

Names<StartKind>
StartKinds()
{
  Names<StartKind> names;
  for (int kind = 0; kind <= static_cast<int>(StartKind::Tops); ++kind)
  {
    names.emplace_back(NameOf(static_cast<StartKind>(kind)), static_cast<StartKind>(kind));
  }
  return names;
}

/** A value, and the keys that lead to it. */
struct Node
{
  const Json & json;
  std::string  key;

  void
  Require(bool holds, const std::string & cause) const
  {
    if (!holds)
    {
      throw InputError((key.empty() ? "" : key + ": ") + cause);
    }
  }

  double
  Number() const
  {
    Require(json.is_number(), "must be a number");
    return json;
  }

  // In a Plan, 0 would leave the value open.
  double
  Positive() const
  {
    Require(Number() > 0, "must be above 0");
    return Number();
  }

  int
  Whole() const
  {
    Require(Positive() == std::floor(Number()), "must be a whole number");
    return static_cast<int>(std::min(Number(), 0x1p30));
  }

  std::string
  Word() const
  {
    Require(json.is_string(), "must be a word in quotes");
    return Lowercase(json);
  }

  template <typename TValue>
  TValue
  OneOf(const Names<TValue> & names) const
  {
    return Naming(key, [&, word = Word()] { return Chosen(names, word); });
  }

  template <typename TRead>
  auto
  Items(TRead && read, std::size_t count = 0) const
  {
    Require(json.is_array() && (count > 0 ? json.size() == count : !json.empty()),
            count > 0 ? "must be a list of " + std::to_string(count) : "must be a list that is not empty");
    std::vector<std::invoke_result_t<TRead, const Node &>> items;
    for (const Json & item : json)
    {
      items.push_back(std::invoke(read, Node{ item, key + "[" + std::to_string(items.size()) + "]" }));
    }
    return items;
  }

  /** The readers are by key. Other keys are numbers for `others`, if it is given. */
  void
  Members(const std::map<std::string, Setter<Node>> & readers,
          const std::string &                         required = {},
          std::map<std::string, double> *             others = nullptr) const
  {
    Require(json.is_object(), "must be an object, in braces");
    bool hasRequired = required.empty();
    for (const auto & [spelt, value] : json.items())
    {
      const std::string name = Lowercase(spelt);
      const Node        member{ value, (key.empty() ? "" : key + ".") + spelt.substr(0, 60) };
      member.Require(readers.count(name) > 0 || others != nullptr,
                     "is not one of " + Joined(ChoicesOf(Names<Setter<Node>>(readers.begin(), readers.end())), ", "));
      readers.count(name) > 0 ? readers.at(name)(member) : void((*others)[name] = member.Number());
      hasRequired = hasRequired || name == required;
    }
    Require(hasRequired, "lacks the key " + required);
  }
};

/** A reader that keeps what `read` makes of its node. */
template <typename TTarget, typename TRead>
Setter<Node>
Into(TTarget & target, const TRead & read)
{
  return [&target, read](const Node & node) { target = std::invoke(read, node); };
}

template <typename TRead>
auto
ListOf(TRead read)
{
  return [read](const Node & node) { return node.Items(read); };
}

template <typename TValue>
auto
Among(const Names<TValue> & names)
{
  return [names](const Node & node) { return node.OneOf(names); };
}

Term
TermOf(const Node & node)
{
  Term term;
  node.Members({ { "name", Into(term.name, &Node::Word) },
                 { "weight", Into(term.weight, &Node::Number) },
                 { "channel", [&](const Node & channel) { term.channel = channel.json == 0 ? 0 : channel.Whole(); } } },
               "name", &term.settings);
  return term;
}

Vector
SpacingOf(const Node & node)
{
  const std::vector<double> sides =
    node.json.is_array() ? node.Items(&Node::Positive, node.json.size() == 2 ? 2 : 3) : std::vector(3, node.Positive());
  return { sides[0], sides[1], sides.back() };
}

Level
LevelOf(const Node & node)
{
  Level level;
  node.Members({ { "shrink", Into(level.shrink, &Node::Whole) },
                 { "iterations", Into(level.iterations, &Node::Whole) },
                 { "step", Into(level.step, &Node::Positive) },
                 { "samples", Into(level.samples, &Node::Whole) },
                 { "links", Into(level.links, &Node::Whole) },
                 { "grid_spacing", Into(level.gridSpacing, SpacingOf) },
                 { "weights", [&](const Node & weights) { weights.Members({}, {}, &level.weights); } } },
               "shrink");
  return level;
}

Optimizer
OptimizerOf(const Node & node)
{
  Optimizer optimizer;
  node.Members({ { "name", Into(optimizer.name, &Node::Word) },
                 { "mean_decay", Into(optimizer.meanDecay, &Node::Number) },
                 { "square_decay", Into(optimizer.squareDecay, &Node::Number) } });
  return optimizer;
}

bool
FlagOf(const Node & node)
{
  node.Require(node.json.is_boolean(), "must be true or false");
  return node.json.get<bool>();
}

Stage
StageOf(const Node & node)
{
  Stage stage;
  node.Members({ { "model", Into(stage.model, Among(TransformKinds)) },
                 { "continues", Into(stage.continues, FlagOf) },
                 { "dropped", Into(stage.isDropped, FlagOf) },
                 { "flattens", Into(stage.flattens, FlagOf) },
                 { "terms", Into(stage.terms, ListOf(TermOf)) },
                 { "optimizer", Into(stage.optimizer, OptimizerOf) },
                 { "levels", Into(stage.levels, ListOf(LevelOf)) } },
               "model");
  return stage;
}

Start
StartOf(const Node & node)
{
  Start                            start;
  std::vector<std::vector<double>> rows;
  const auto                       rowsOf = [](const Node & matrix)
  { return matrix.Items([](const Node & row) { return row.Items(&Node::Number, 4); }, 3); };
  node.Members({ { "method", Into(start.method, Among(StartKinds())) },
                 { "matrix", Into(rows, rowsOf) },
                 { "from", Into(start.from, Among(StartKinds())) } },
               "method");
  node.Require(rows.empty() != (start.method == StartKind::Matrix),
               "the key matrix goes with the method matrix, and with no other");
  for (std::size_t row = 0; row < rows.size(); ++row)
  {
    std::copy_n(rows[row].begin(), 4, start.matrix.rows[row].begin());
  }
  return start;
}

Ignored
IgnoredOf(const Node & node)
{
  Ignored ignored;
  node.Members({ { "blank", Into(ignored.blank, &Node::Number) },
                 { "above", Into(ignored.above, &Node::Number) },
                 { "beyond_aperture", Into(ignored.beyondAperture, FlagOf) } });
  return ignored;
}

// JSON has no number for NaN or the infinities.
double
OutsideOf(const Node & node)
{
  const Names<double> others{ { "nan", NAN }, { "inf", HUGE_VAL }, { "-inf", -HUGE_VAL } };
  return node.json.is_string() ? node.OneOf(others) : node.Number();
}

WarpOptions
OutputOf(const Node & node)
{
  WarpOptions output;
  node.Members({ { "interpolation", Into(output.interpolation, Among(Interpolations)) },
                 { "default", Into(output.outside, OutsideOf) },
                 { "type", Into(output.type, Among(PixelTypes)) } });
  return output;
}

// Of two values for one key, the parser would keep the last.
Json
Parsed(const std::string & text)
{
  std::vector<std::set<std::string>> keys;
  const auto                         check = [&keys](int depth, Json::parse_event_t event, const Json & key)
  {
    if (event == Json::parse_event_t::object_start)
    {
      keys.resize(depth);
      keys.emplace_back();
    }
    if (depth > Deepest || (event == Json::parse_event_t::key && !keys.at(depth - 1).insert(Lowercase(key)).second))
    {
      throw InputError(depth > Deepest ? "is nested too deeply"
                                       : "gives the key " + key.get<std::string>().substr(0, 60) + " twice");
    }
    return true;
  };
  try
  {
    return text.find('\0') == std::string::npos ? Json::parse(text, check, true, true)
                                                : throw InputError("is UTF-16 or not text; save it as UTF-8");
  }
  catch (const Json::exception & error)
  {
    const std::string cause = error.what();
    throw InputError("is not JSON:" + cause.substr(cause.find(']') + 1, 200));
  }
}

StoredPlan
PlanIn(const std::string & text)
{
  const Json document =
    text.size() <= MostPlanBytes ? Parsed(text) : throw InputError("is larger than 4 MB, the limit for a plan");
  const bool isInside = document.contains("plan");
  const Node root{ isInside ? document["plan"] : document, {} };
  root.Require(!root.json.contains("mutual_information"), "is a report of an earlier release, which has no plan");
  const auto checkVersion = [](const Node & version)
  { version.Require(version.Whole() <= FormatVersion, "is newer than this release can read"); };
  if (root.json.contains("format_version"))
  {
    checkVersion({ root.json["format_version"], "format_version" });
  }
  StoredPlan stored;
  root.Members({ { "format_version", checkVersion },
                 { "start", Into(stored.plan.start, StartOf) },
                 { "ignore",
                   [&](const Node & sides)
                   {
                     sides.Members({ { "fixed", Into(stored.plan.fixedIgnored, IgnoredOf) },
                                     { "moving", Into(stored.plan.movingIgnored, IgnoredOf) } });
                   } },
                 { "stages", Into(stored.plan.stages, ListOf(StageOf)) },
                 { "output", Into(stored.output, OutputOf) } },
               "stages");
  CheckPlan(stored.plan);
  return stored;
}

Json
JsonOf(const Stage & stage)
{
  Json json{ { "model", NameOf(stage.model) }, { "continues", stage.continues } };
  json.update(stage.isDropped ? Json{ { "dropped", true } } : Json::object());
  json.update(stage.flattens ? Json{ { "flattens", true } } : Json::object());
  for (const Term & term : stage.terms)
  {
    json["terms"].emplace_back(Json{ { "name", term.name }, { "weight", term.weight } }).update(term.settings);
    json["terms"].back().update(term.channel > 0 ? Json{ { "channel", term.channel } } : Json::object());
  }
  json["optimizer"] = { { "name", stage.optimizer.name },
                        { "mean_decay", stage.optimizer.meanDecay.value() },
                        { "square_decay", stage.optimizer.squareDecay.value() } };
  for (const Level & level : stage.levels)
  {
    Json & entry = json["levels"].emplace_back(
      Json{ { "shrink", level.shrink }, { "iterations", level.iterations }, { "step", level.step } });
    entry.update(level.links > 0 ? Json{ { "links", level.links }, { "grid_spacing", level.gridSpacing } }
                                 : Json{ { "samples", level.samples } });
    entry.update(level.weights.empty() ? Json::object() : Json{ { "weights", level.weights } });
  }
  return json;
}
} // namespace

StoredPlan
ReadPlan(Context & context, const std::string & name)
{
  std::string text = context.texts.count(name) > 0 ? context.texts.at(name) : std::string(MostPlanBytes + 1, 0);
  if (context.texts.count(name) == 0)
  {
    CheckReadable(name);
    context.Protect(name);
    text.resize(std::ifstream(name, std::ios::binary).read(text.data(), MostPlanBytes + 1).gcount());
  }
  return Naming(name, [&] { return PlanIn(text); });
}

Json
JsonOf(const StoredPlan & stored)
{
  const auto & [plan, output] = stored;
  Json json{ { "format_version", FormatVersion }, { "start", { { "method", NameOf(plan.start.method) } } } };
  if (plan.start.method == StartKind::Matrix)
  {
    json["start"]["matrix"] = plan.start.matrix.rows;
    json["start"].update(plan.start.from != StartKind::Matrix ? Json{ { "from", NameOf(plan.start.from) } }
                                                              : Json::object());
  }
  for (const auto & [side, ignored] : { std::pair("fixed", plan.fixedIgnored), { "moving", plan.movingIgnored } })
  {
    for (const auto & [key, value] : { std::pair("blank", ignored.blank), { "above", ignored.above } })
    {
      if (value)
      {
        json["ignore"][side][key] = *value;
      }
    }
    if (ignored.beyondAperture)
    {
      json["ignore"][side]["beyond_aperture"] = true;
    }
  }
  for (const Stage & stage : plan.stages)
  {
    json["stages"].push_back(JsonOf(stage));
  }
  json["output"]["interpolation"] = NameIn(Interpolations, output.interpolation);
  if (output.outside)
  {
    json["output"]["default"] = std::isfinite(*output.outside)
                                  ? Json(*output.outside)
                                  : Json(std::isnan(*output.outside) ? "nan" : TextOf(*output.outside));
  }
  if (output.type)
  {
    json["output"]["type"] = NameIn(PixelTypes, *output.type);
  }
  return json;
}
} // namespace clreg
