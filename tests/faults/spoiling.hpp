#pragma once

#include <CL/cl.h>

/// Faults of a device's memory and arithmetic, made by changing what a kernel has written. For one thread only.
namespace ferry::test {

void note_argument(cl_kernel kernel, cl_uint index, std::size_t size, void const* value);

/// Flips the lowest bit of each eight bytes, from the start of the kernel's third view on.
void skew_answers(cl_command_queue queue, cl_kernel kernel);
/// Sets one bit, in the buffer that was the kernel's first at the first call.
void stick_bit(cl_command_queue queue, cl_kernel kernel);

}  // namespace ferry::test
