#include "reroute/process.hpp"

#include "common/shared_memory.hpp"
#include "inside/loaded.hpp"

namespace ferry::trace {
namespace {

[[gnu::destructor]] void report_unreached_drivers() {
  if (has_started_cuda() && counts() != nullptr)
    (cuda_is_in_reach ? counts()->reached : counts()->cuda_unreached) = true;
  if (has_opencl_past_layer() && counts() != nullptr) counts()->opencl_unreached = true;
}

}  // namespace

BoostCounts* counts() {
  static auto* const joined = static_cast<BoostCounts*>(join_shared_memory(BoostCounts::variable, sizeof(BoostCounts)));
  return joined;
}

bool count_outcome(Outcome outcome, std::uint64_t bytes) {
  counts()->reached = true;
  if (outcome == Outcome::no_gain) counts()->no_gain = true;
  if (outcome == Outcome::declined) ++counts()->declined;
  if (outcome != Outcome::taken) return false;
  ++counts()->copies;
  counts()->bytes += bytes;
  return true;
}

}  // namespace ferry::trace
