#include "reroute/process.hpp"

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

[[gnu::destructor]] void report_unreached_drivers() {
  bool const cuda_unreached = !cuda_was_reached && has_started_cuda();
  if (cuda_unreached && counts() != nullptr) counts()->cuda_unreached = true;
  if (has_opencl_past_layer(layered_loaders()) && counts() != nullptr) counts()->opencl_unreached = true;
}

}  // namespace

BoostCounts* counts() {
  static auto* const joined = static_cast<BoostCounts*>(join_shared_memory(BoostCounts::variable, sizeof(BoostCounts)));
  return joined;
}

bool count_outcome(Outcome outcome, std::uint64_t bytes) {
  if (outcome == Outcome::no_gain) counts()->no_gain = true;
  if (outcome == Outcome::declined) ++counts()->declined;
  if (outcome != Outcome::taken) return false;
  ++counts()->copies;
  counts()->bytes += bytes;
  return true;
}

}  // namespace ferry::trace
