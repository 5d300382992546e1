#include "record/process.hpp"

#include "common/shared_memory.hpp"
#include "inside/loaded.hpp"

#ifdef FERRY_WITH_OPENCL
#include "inside/opencl/layer.hpp"
#endif

namespace ferry::trace {
namespace {

#ifndef FERRY_WITH_OPENCL
unsigned layered_loaders() { return 0; }
#endif

/// A driver that never calls this library can't say so. That is why it is also preloaded.
[[gnu::destructor]] void report_unwatched_drivers() {
  bool const cuda_unwatched = !cuda_has_called && has_started_cuda();
  if (cuda_unwatched && ledger() != nullptr) ledger()->report(Sighting::cuda_unwatched);
  if (has_opencl_past_layer(layered_loaders()) && ledger() != nullptr) ledger()->report(Sighting::opencl_unwatched);
}

}  // namespace

Ledger* ledger() {
  static auto* const joined = static_cast<Ledger*>(join_shared_memory(Ledger::variable, sizeof(Ledger)));
  return joined;
}

}  // namespace ferry::trace
