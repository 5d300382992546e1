#pragma once

#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>

// What makes a library a layer, which an OpenCL loader puts between a program and its drivers.

namespace ferry::trace {

/// The calls behind this layer.
cl_icd_dispatch const& below();

/// Each library defines this, and sets the calls that it stands in for. It is called once.
void stand_in(cl_icd_dispatch& calls);

/// The answer to one of the clGet...Info calls, or zero if it fails.
template <typename Value, typename Query, typename Object>
Value info_of(Query* query, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a handle
  return query(object, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

/// Whether the buffer was made in, or over, host memory.
bool is_host_buffer(cl_mem buffer);

}  // namespace ferry::trace
