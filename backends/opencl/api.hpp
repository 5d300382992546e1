#pragma once

#include <ferry/opencl.hpp>

#include "process.hpp"

namespace ferry::opencl {

namespace compute = boost::compute;

/// Calls Boost.Compute, whose exceptions don't say what failed.
template <typename Call>
auto attempt(std::string_view operation, Call call) {
  refuse_if_forked();
  try {
    return call();
  } catch (compute::opencl_error const& error) {
    check(error.error_code(), operation);
    throw;
  }
}

/// Throws UsageError for another backend's object.
template <typename Own, typename Base>
Own& as(Base& object) {
  auto* const own = dynamic_cast<Own*>(&object);
  if (own == nullptr) throw UsageError("OpenCL was handed an object of another backend");
  return *own;
}

inline cl_mem memory_of(View view) { return static_cast<cl_mem>(view.handle); }

}  // namespace ferry::opencl
