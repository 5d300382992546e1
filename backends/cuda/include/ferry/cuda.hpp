#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <cuda_runtime_api.h>

#include <ferry/device.hpp>

/// Ferry's objects as CUDA handles, and the other way round. Another backend's object throws UsageError.
namespace ferry::cuda {

/// The device with this CUDA ordinal, on its primary context. Throws NoDevice.
std::shared_ptr<Device> device(int ordinal);
int ordinal(Device const& device);

/// A queue over the caller's stream, which belongs to `device` and outlives the queue.
std::unique_ptr<Queue> adopt(Device& device, cudaStream_t stream);
cudaStream_t stream(Queue const& queue);

/// A view of the caller's memory. The runtime is asked whether it is device, pinned or pageable.
View view(void const* data, std::uint64_t size);

/// The view's first byte, for a kernel or a runtime call.
template <typename T = void>
T* pointer(View view) {
  return static_cast<T*>(static_cast<void*>(static_cast<char*>(view.handle) + view.offset));
}

/// Throws DriverError, or OutOfMemory, unless `status` is success.
void check(cudaError_t status, std::string_view operation);

}  // namespace ferry::cuda
