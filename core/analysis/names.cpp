#include "analysis/names.hpp"

namespace ferry {

std::string_view to_string(Change change) { return name_of(change); }
std::string_view to_string(Figure figure) { return name_of(figure); }
std::string_view to_string(HealthCheck check) { return name_of(check); }
std::string_view to_string(CheckOutcome outcome) { return name_of(outcome); }
std::string_view to_string(Cause cause) { return name_of(cause); }
std::string_view to_string(Standing standing) { return name_of(standing); }

std::string_view evidence_for(HealthCheck check) {
  constexpr auto evidence = std::to_array<std::string_view>({
      "a run to its end, with copies that Ferry verified",
      "a true reading of a PCIe link under load",
      "a large pinned upload, and the link or --min-upload",
      "a large pinned download, and the link or --min-download",
      "a device copy larger than the cache, and the peak of a discrete GPU's memory",
      "large direct copies among three or more GPUs",
      "large pinned copies over PCIe in both directions at once, and in each alone",
      "a large copy both aligned and misaligned",
      "the same figure from another device of its model",
      "a large pinned copy with six or more repetitions",
      "NVML's reading of other processes and throttling",
      "counters of errors on the link or in the memory",
      "a burn-in (--duration)",
  });
  static_assert(evidence.size() == names<HealthCheck>.size());
  return evidence.at(static_cast<std::size_t>(check));
}

}  // namespace ferry
