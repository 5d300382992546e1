#pragma once

#include <map>
#include <mutex>

#include "api.hpp"

namespace ferry::opencl {

/// Pinned and registered memory, which in OpenCL is a buffer that stays mapped.
class HostBuffers : public std::enable_shared_from_this<HostBuffers> {
 public:
  explicit HostBuffers(compute::command_queue queue) : queue_(std::move(queue)) {}

  Buffer allocate(MemoryKind kind, std::uint64_t size);

  /// Unmaps the buffer that holds `view`, as a kernel may not use a mapped one, and returns it.
  cl_mem lend(compute::command_queue& queue, View view);
  /// Queues the mapping of what `lend` unmapped.
  void take_back(compute::command_queue& queue, View view);

 private:
  compute::buffer find(View view);

  Owned<compute::command_queue> queue_;
  std::mutex mutex_;
  std::map<void*, Owned<compute::buffer>> by_address_;
};

}  // namespace ferry::opencl
