#ifndef clregBindings_h
#define clregBindings_h

#include "Compute/Text.h"
#include "Workflow/Names.h"
#include "clregErrors.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

// The compiled half of the Python package, which alone calls it.
namespace clreg::python
{
namespace nb = nanobind;

using Rows = decltype(AffineMap::rows);
using Name = std::optional<std::string>;

template <typename TValue>
TValue
Chosen(const Names<TValue> & names, const std::string & name, const std::string & option)
{
  std::string choices;
  for (const auto & [choice, value] : names)
  {
    if (choice == Lowercase(name))
    {
      return value;
    }
    choices += (choices.empty() ? "" : ", ") + choice;
  }
  throw InputError(option + ": '" + name + "' is not one of " + choices);
}

template <typename TValue>
std::optional<TValue>
ChosenIfAny(const Names<TValue> & names, const Name & name, const std::string & option)
{
  return name ? std::optional(Chosen(names, *name, option)) : std::nullopt;
}

/** Runs `work` without the interpreter's lock. A signal's exception, such as KeyboardInterrupt, stops it. */
void
Interruptibly(Execution execution, const std::function<void(const Execution &)> & work);

void
BindData(nb::module_ & module);
void
BindFilters(nb::module_ & module);
void
BindRegistration(nb::module_ & module);
} // namespace clreg::python

#endif
