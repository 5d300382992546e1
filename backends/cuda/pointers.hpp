#pragma once

#include <cuda_runtime_api.h>

#include <ferry/buffer.hpp>

namespace ferry::cuda {

/// Queue::is_ordinary, for memory that a view gives as `kind`, on the device with this ordinal.
inline bool is_ordinary(cudaPointerAttributes const& attributes, MemoryKind kind, int ordinal) {
  if (kind == MemoryKind::pageable) return attributes.type == cudaMemoryTypeUnregistered;
  if (kind == MemoryKind::device) return attributes.type == cudaMemoryTypeDevice && attributes.device == ordinal;
  return attributes.type == cudaMemoryTypeHost && attributes.devicePointer != nullptr;
}

}  // namespace ferry::cuda
