#pragma once

#include <cuda.h>

#include "base/forks.hpp"

namespace ferry::cuda {

/// The process that started CUDA, which no child of it can use. It also stands for CUDA's one address space.
ProcessMark const& started_in();
inline void refuse_if_forked() { started_in().refuse_if_forked("CUDA was started"); }

/// The device's primary context, which stays for the life of the process as the runtime's own hold on it does.
CUcontext primary_context(int ordinal);

/// While any stream captures a graph, CUDA by default forbids every thread to allocate or to wait, and spoils the graph
/// if one does. This lifts that for a scope. Ferry's own work is no part of such a graph.
class BesideCaptures {
 public:
  BesideCaptures();
  BesideCaptures(BesideCaptures const&) = delete;
  ~BesideCaptures();

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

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
  BesideCaptures beside_captures_;
  CUcontext previous_ = nullptr;
  bool changed_ = false;
};

}  // namespace ferry::cuda
