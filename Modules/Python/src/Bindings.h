#pragma once

#include "Compute/Text.h"
#include "Workflow/Context.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

// The compiled half of the Python package, which alone calls it.
namespace clreg::python
{
namespace nb = nanobind;

using MapRows = decltype(AffineMap::rows);
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/** Runs `work` without the interpreter's lock. A signal's exception, such as KeyboardInterrupt, stops it. */
void
Interruptibly(Context & context, const std::function<void()> & work);

/** A message may quote a file's bytes, which need not be UTF-8. */
nb::str
Legible(const std::string & message);

/** By their keys. */
void
SetOptions(const std::vector<Option> & options, const nb::dict & values);

void
BindData(nb::module_ & module);
void
BindFilters(nb::module_ & module);
void
BindWorkflow(nb::module_ & module);
} // namespace clreg::python
