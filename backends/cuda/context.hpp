#pragma once

#include <cuda.h>

namespace ferry::cuda {

/// The device's primary context, which stays for the life of the process as the runtime's own hold on it does.
CUcontext primary_context(int ordinal);

/// Makes a context the thread's current one for a scope.
///
/// cudaSetDevice can't be undone: going "back" would start device 0 on a thread that had none, and would replace a
/// context that the caller made through the driver API.
class Current {
 public:
  explicit Current(CUcontext context) noexcept;
  Current(Current const&) = delete;
  ~Current();

 private:
  CUcontext previous_ = nullptr;
  bool changed_ = false;
};

}  // namespace ferry::cuda
