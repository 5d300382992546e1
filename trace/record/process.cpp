#include "record/process.hpp"

#include "common/shared_memory.hpp"
#include "inside/loaded.hpp"

namespace ferry::trace {
namespace {

/// A driver that never calls this library can't say so. That is why it is also preloaded.
[[gnu::destructor]] void report_unwatched_drivers() {
  bool const cuda_unwatched = !cuda_has_called && has_started_cuda();
  if (cuda_unwatched && ledger() != nullptr) ledger()->report(Sighting::cuda_unwatched);
  if (has_opencl_past_layer() && ledger() != nullptr) ledger()->report(Sighting::opencl_unwatched);
}

}  // namespace

Ledger* ledger() {
  static auto* const joined = static_cast<Ledger*>(join_shared_memory(Ledger::variable, sizeof(Ledger)));
  return joined;
}

}  // namespace ferry::trace
