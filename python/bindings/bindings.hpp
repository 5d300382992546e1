#pragma once

#include <nanobind/nanobind.h>

#include "gil.hpp"

/// The module `ferry._core`. What each of its names does is in ferry/_core.pyi.
namespace ferry::python {

namespace nb = nanobind;

void bind_alone(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_copies(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_measuring(nb::module_& module);

}  // namespace ferry::python
