#pragma once

#include <nanobind/nanobind.h>

/// The module `ferry._core`. What each of its names does is in ferry/_core.pyi.
namespace ferry::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// For a thread that has released the GIL. Runs Python's signal handlers, and throws what they raise.
void check_signals();

void bind_copies(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_measuring(nb::module_& module);

}  // namespace ferry::python
