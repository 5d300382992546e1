#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

namespace ferry::trace {

struct CudaCopy {
  void* target;
  void const* source;
  std::size_t size;
  cudaMemcpyKind kind;
  cudaStream_t stream;  ///< never null, whose meaning depends on how the program was compiled
};

/// Makes the copy and waits for it, if it is large, pageable and beyond doubt. Otherwise it returns false, and the
/// program's own call is still to be made.
bool reroute(CudaCopy const& copy) noexcept;

}  // namespace ferry::trace
