#include "reroute/opencl/adoption.hpp"

#include <ferry/opencl.hpp>

namespace ferry::trace {

std::shared_ptr<Device> device_of_queue(cl_command_queue queue) {
  return opencl::device(boost::compute::command_queue(queue));
}

std::unique_ptr<Queue> adopt_queue(Device& device, cl_command_queue queue) {
  return opencl::adopt(device, boost::compute::command_queue(queue));
}

View view_of_buffer(cl_mem buffer) { return opencl::view(boost::compute::buffer(buffer)); }

}  // namespace ferry::trace
