#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <ferry/transfer.hpp>

#include "recycler.hpp"

namespace ferry::python {

/// An address, a stream, a `cl_mem` or a `cl_command_queue`, as Python has them.
using Handle = std::uintptr_t;

template <typename Pointer>
Pointer from_handle(Handle handle) {
  return reinterpret_cast<Pointer>(handle);  // NOLINT(performance-no-int-to-ptr): that is all that Python has
}

/// A device, with what Python's copies keep for it. Each backend says what its handles mean.
class OpenDevice {
 public:
  virtual ~OpenDevice() = default;

  [[nodiscard]] virtual View view(Handle memory, std::uint64_t offset, std::uint64_t size) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Queue> adopt(Handle queue) const = 0;
  /// Of a queue that Ferry made. Only on CUDA is it one for other libraries to use.
  [[nodiscard]] virtual Handle handle_of(Queue& queue) const = 0;
  /// As Queue::finish, right after a copy.
  virtual void finish_copy(Queue& queue) const { queue.finish(); }
  /// Waits for the work of every queue, where other libraries can have one on this device's memory.
  virtual void synchronize() const {}

  [[nodiscard]] bool is_cuda() const { return cuda_ordinal.has_value(); }

  std::shared_ptr<Device> const device;
  std::optional<int> const cuda_ordinal;
  Transfer transfer;
  std::shared_ptr<Recycler> const memory;
  /// For copies that no other work can see. No library's work gets into it, to hold them up.
  std::unique_ptr<Queue> const private_queue = device->make_queue();

 protected:
  OpenDevice(std::shared_ptr<Device> const& device, std::function<void()> wait_for_others);
};

// These throw NoDevice where the backend has none, or was not built.

std::shared_ptr<OpenDevice> open_cuda(int ordinal);
/// The ordinal of the calling thread's CUDA device.
int current_cuda_ordinal();
/// Of the device that has the memory at that address, or else the calling thread's.
int cuda_ordinal_of(Handle address);
/// Whether CUDA has pinned the host memory at that address. It never starts CUDA.
bool is_pinned(Handle address);
/// The device of a `cl_command_queue`, in that queue's context.
std::shared_ptr<OpenDevice> open_opencl(Handle queue);
/// One of the backends' own.
std::shared_ptr<OpenDevice> open_found(std::shared_ptr<Device> const& device);

}  // namespace ferry::python
