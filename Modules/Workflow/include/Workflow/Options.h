#pragma once

#include "clregRegistration.h"

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>
#include <variant>

namespace clreg
{
template <typename TValue>
using Setter = std::function<void(const TValue &)>;

/** The words after each use of an option that takes several. */
using WordGroups = std::vector<std::vector<std::string>>;

/** Declared once, for the command line, its manual and Python. */
struct Option
{
  std::string flags; ///< "-r,--reference", or "IMAGE" for one that goes by its position.
  std::string help;
  /** A bool is a switch, and a list of strings comes from repeating the option. An InputError does not name it. */
  std::variant<Setter<bool>,
               Setter<std::string>,
               Setter<double>,
               Setter<std::int64_t>,
               Setter<std::array<double, 2>>,
               Setter<std::vector<std::string>>,
               Setter<std::vector<double>>,
               Setter<std::vector<std::int64_t>>,
               Setter<WordGroups>>
                           set;
  std::vector<std::string> choices{};
  bool                     isRequired = false; ///< On the command line.
  std::string              partner{};          ///< The key of an option that it needs.
  std::vector<std::string> excluded{};
  std::vector<std::string> words{}; ///< The names of a group's words. One in brackets may be left out.

  /** As Python spells it: "fixed_mask". */
  std::string
  Key() const;

  /** As the command line does: "--fixed-mask". */
  std::string
  Flag() const;
};

/** Throws an InputError unless the options with these keys go together. */
void
CheckTogether(const std::vector<Option> &      options,
              const std::vector<std::string> & keys,
              std::string (Option::*spell)() const);

/** `target` is a TValue or an optional one, and must outlive the option. */
template <typename TValue, typename TTarget>
Option
Value(const std::string & flags, TTarget & target, const std::string & help)
{
  return { flags, help, Setter<TValue>([&target](const TValue & value) { target = value; }) };
}

inline Option
Required(Option option)
{
  option.isRequired = true;
  return option;
}

inline Option
Needing(const std::string & partner, Option option)
{
  option.partner = partner;
  return option;
}

/** `set` gets each group, which has been counted. */
Option
Group(const std::string &                      flags,
      const std::vector<std::string> &         words,
      bool                                     repeats,
      const Setter<std::vector<std::string>> & set,
      const std::string &                      help);

Option
Count(const std::string & flags, int lowest, int highest, const Setter<int> & set, const std::string & help);

template <typename TValue>
using Names = std::vector<std::pair<std::string, TValue>>;

template <typename TValue>
std::string
TextOf(const TValue & value)
{
  std::ostringstream text;
  text << value;
  return text.str();
}

template <typename TValue>
Names<TValue>
ByName(std::initializer_list<TValue> values)
{
  Names<TValue> names;
  for (const TValue value : values)
  {
    names.emplace_back(TextOf(value), value);
  }
  return names;
}

template <typename TValue>
std::vector<std::string>
ChoicesOf(const Names<TValue> & names)
{
  std::vector<std::string> choices(names.size());
  std::transform(names.begin(), names.end(), choices.begin(), [](const auto & name) { return name.first; });
  return choices;
}

template <typename TValue>
std::string
NameIn(const Names<TValue> & names, const std::common_type_t<TValue> & value)
{
  return std::find_if(names.begin(), names.end(), [value](const auto & name) { return name.second == value; })->first;
}

/** In any letter case. Throws an InputError that lists the choices. */
std::size_t
PlaceAmong(const std::vector<std::string> & choices, const std::string & word);

template <typename TValue>
TValue
Chosen(const Names<TValue> & names, const std::string & word)
{
  return names[PlaceAmong(ChoicesOf(names), word)].second;
}

template <typename TValue, typename TTarget>
Option
Choice(const std::string & flags, const Names<TValue> & names, TTarget & target, const std::string & help)
{
  return { flags, help,
           Setter<std::string>([&target, names](const std::string & word) { target = Chosen(names, word); }),
           ChoicesOf(names) };
}

extern const Names<TransformKind>                TransformKinds;
extern const Names<std::optional<Interpolation>> Interpolations; ///< "auto" leaves it to the image.
extern const Names<PixelType>                    PixelTypes;

/** What every command takes. */
struct ExecutionOptions
{
  std::optional<Backend> backend;
  std::optional<int>     threads;
  std::string            device;
  std::vector<double>    spacing;
  bool                   overwrites = false;

  std::vector<Option>
  Options();

  Execution
  Resolved() const;
};

struct WarpOptions
{
  std::optional<Interpolation> interpolation;
  std::optional<double>        outside;
  std::optional<PixelType>     type;

  /** `usualOutside` is for the help. */
  void
  AddTo(std::vector<Option> & options, const std::string & usualOutside);

  /** With `others` in place of what is not set. */
  WarpOptions
  Or(const WarpOptions & others) const;
};

Option
TypeOption(std::optional<PixelType> & type, const std::string & usual);

/** Throws an InputError if an output of this type cannot hold the value asked for beyond the image. */
void
CheckOutside(double value, PixelType type);
} // namespace clreg
