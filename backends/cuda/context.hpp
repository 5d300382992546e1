#pragma once

#include <cuda.h>

#include "base/forks.hpp"

namespace ferry::cuda {

/// The process that started CUDA, which no child of it can use. It also stands for CUDA's one address space.
ProcessMark const& started_in();
inline void refuse_if_forked() { started_in().refuse_if_forked("CUDA was started"); }

/// The device's primary context, which stays for the life of the process as the runtime's own hold on it does.
CUcontext primary_context(int ordinal);

/// Makes a context the thread's current one for a scope. Throws UsageError after a fork.
///
/// cudaSetDevice can't be undone: going "back" would start device 0 on a thread that had none, and would replace a
/// context that the caller made through the driver API.
class Current {
 public:
  explicit Current(CUcontext context);
  Current(Current const&) = delete;
  ~Current();

 private:
  CUcontext previous_ = nullptr;
  bool changed_ = false;
};

}  // namespace ferry::cuda
