#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the program has loaded, into which Ferry's library has been put.

namespace ferry::trace {

/// The paths of the loaded libraries whose file names start with `prefix`.
std::vector<std::string> loaded_libraries(std::string_view prefix = {});

/// A symbol of a library that is loaded, or null. It loads nothing.
void* find_loaded(std::string const& library, char const* name, char const* version = nullptr);

template <typename Function>
Function* find_in_cuda_driver(char const* name) {
  return reinterpret_cast<Function*>(find_loaded("libcuda.so.1", name));
}

bool has_started_cuda();

/// Whether an OpenCL driver is loaded, and calls may reach it other than through the `loaders` that took Ferry's layer.
bool has_opencl_past_layer(unsigned loaders);

}  // namespace ferry::trace
