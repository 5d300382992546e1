#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/program.hpp>

#include <ferry/device.hpp>

/// Ferry's objects as Boost.Compute's, and the other way round. Another backend's object throws UsageError.
namespace ferry::opencl {

/// The queue's device, in the queue's context.
std::shared_ptr<Device> device(boost::compute::command_queue const& queue);
boost::compute::context context(Device& device);

/// A queue over the caller's, which is in order and belongs to the device and its context.
std::unique_ptr<Queue> adopt(Device& device, boost::compute::command_queue const& queue);
boost::compute::command_queue& command_queue(Queue& queue);

/// A view of the whole of the caller's buffer.
View view(boost::compute::buffer const& buffer);
/// The view's bytes as a buffer for a kernel. Its offset must suit a sub-buffer, as a multiple of 4096 does.
boost::compute::buffer buffer(View view);

/// Compiles OpenCL C for the device. Throws Error with the compiler's messages, or Unsupported if there is no compiler.
boost::compute::program build(Device& device, std::string const& source, std::string const& options = {});

/// Throws DriverError, or OutOfMemory, unless `status` is success.
void check(cl_int status, std::string_view operation);

}  // namespace ferry::opencl
