#pragma once

#include "inside/opencl/layer.hpp"

namespace ferry::trace {

/// Sets the calls that retain and release buffers, so that `regions` loses a buffer when the program lets go of it.
/// A destructor callback would not do: NVIDIA's driver calls it late, when a new buffer may have the same handle.
void follow_references(cl_icd_dispatch& calls);

/// For a layer's own clReleaseMemObject, before the driver's. Returns whether that was the program's last reference.
bool drop_reference(cl_mem buffer);

}  // namespace ferry::trace
