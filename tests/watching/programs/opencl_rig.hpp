#pragma once

#define CL_TARGET_OPENCL_VERSION 300

#include <array>

#include <CL/cl.h>

#include "scenes.hpp"

namespace scenes {

inline void ok(cl_int status, int line = __builtin_LINE()) { require(status == CL_SUCCESS, line); }

/// A GPU if there is one.
inline cl_device_id best_device() {
  std::array<cl_platform_id, 8> platforms{};
  cl_uint count = 0;
  ok(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
  cl_device_id device = nullptr;
  for (cl_device_type const type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_uint i = 0; i < count; ++i) {
      if (clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
    require(std::getenv("SCENES_NEED_A_GPU") == nullptr);
  }
  return nullptr;
}

/// A context, with a queue and all the buffers that a scene makes.
class Rig {
 public:
  explicit Rig(cl_command_queue_properties flags = 0) {
    std::array<cl_queue_properties, 3> const properties{CL_QUEUE_PROPERTIES, flags, 0};
    queue = clCreateCommandQueueWithProperties(context, device, properties.data(), nullptr);
    require(queue != nullptr);
  }
  Rig(Rig const&) = delete;
  ~Rig() {
    for (auto const& [buffer, host] : mapped_) clEnqueueUnmapMemObject(queue, buffer, host, 0, nullptr, nullptr);
    clFinish(queue);
    for (auto* const buffer : buffers_) clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  cl_mem buffer(std::size_t size, cl_mem_flags flags = CL_MEM_READ_WRITE, void* host = nullptr) {
    buffers_.push_back(clCreateBuffer(context, flags, size, host, nullptr));
    require(buffers_.back() != nullptr);
    return buffers_.back();
  }

  void* pinned(std::size_t size) {
    auto* const memory = buffer(size, CL_MEM_ALLOC_HOST_PTR);
    mapped_[memory] = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, nullptr);
    // As the copy of a C++ wrapper does. The memory stays pinned.
    ok(clRetainMemObject(memory));
    ok(clReleaseMemObject(memory));
    return mapped_[memory];
  }

  /// By a call that doesn't block, which `ferry boost` leaves to the driver.
  Bytes contents(cl_mem buffer, std::size_t size, std::size_t offset = 0) const {
    Bytes bytes(size);
    ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, size, bytes.data(), 0, nullptr, nullptr));
    ok(clFinish(queue));
    return bytes;
  }

  cl_device_id device = best_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue;

 private:
  std::vector<cl_mem> buffers_;
  std::map<cl_mem, void*> mapped_;
};

}  // namespace scenes
