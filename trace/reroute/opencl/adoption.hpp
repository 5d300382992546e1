#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>

#include <ferry/device.hpp>

// The program's handles as Ferry's objects. These are apart because Boost.Compute is slow to compile.

namespace ferry::trace {

std::shared_ptr<Device> device_of_queue(cl_command_queue queue);
std::unique_ptr<Queue> adopt_queue(Device& device, cl_command_queue queue);
View view_of_buffer(cl_mem buffer);

}  // namespace ferry::trace
