#pragma once

#include <cstddef>

namespace ferry {

/// Whatever links indirect.cpp defines this. It is asked once for each OpenCL call, when Ferry first makes that call,
/// and may throw. `place_in_dispatch` is the call's offset in a `cl_icd_dispatch`.
void* find_opencl_call(char const* name, std::size_t place_in_dispatch);

}  // namespace ferry
