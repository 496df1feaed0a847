#pragma once

#include "Workflow/RegisterOptions.h"

// The options of `clreg register` in the terms of Slicer's execution model.
namespace clreg::slicer
{
struct Parameter
{
  std::string                        name; ///< Its flag too.
  std::string                        tag;
  std::string                        help;
  Setter<std::string>                set{}; ///< Null for one that is returned.
  std::map<std::string, std::string> attributes{};
  std::string                        channel{};
  std::vector<std::string>           choices{};
};

struct Values
{
  RegisterOptions  pair;
  ExecutionOptions where;
  std::string      transform;
  std::string      volume;
};

/** Stands for a choice that was not made. */
inline constexpr const char * Unchosen = "usual";

/** `values` must outlive them. */
std::vector<Parameter>
ParametersOf(Values & values);

std::string
XmlOf(const std::vector<Parameter> & parameters);
} // namespace clreg::slicer
