#pragma once

#include "inside/opencl/layer.hpp"

namespace ferry::trace {

/// Sets the calls that retain and release buffers, so that `regions` loses a buffer when the program lets go of it.
/// A destructor callback would not do: NVIDIA's driver calls it late, when a new buffer may have the same handle.
void follow_references(cl_icd_dispatch& calls);

/// A sub-buffer, or an image over a buffer, holds a reference to it.
void add_part(cl_mem whole, cl_mem part);

/// For a layer's own clReleaseMemObject, before the driver's. Returns the buffer whose memory goes with that, or null.
cl_mem drop_reference(cl_mem buffer);

}  // namespace ferry::trace
