#include "analysis/names.hpp"

#include <algorithm>

namespace ferry {

std::string_view to_string(Change change) { return name_of(change); }
std::string_view to_string(HealthCheck check) { return name_of(check); }
std::string_view to_string(CheckOutcome outcome) { return name_of(outcome); }
std::string_view to_string(Cause cause) { return name_of(cause); }
std::string_view to_string(Standing standing) { return name_of(standing); }

std::string_view symbol_of(FigureUnit unit) {
  using enum FigureUnit;
  constexpr auto symbols = spell<FigureUnit>(
      {{gb_per_s, "GB/s"}, {gop_per_s, "GOP/s"}, {mhz, "MHz"}, {watts, "W"}, {gop_per_joule, "GOP/J"}});
  return symbols.at(static_cast<std::size_t>(unit));
}

std::string_view evidence_for(HealthCheck check) {
  switch (check) {
    case HealthCheck::data:
      return "a run to its end, with copies that Ferry verified";
    case HealthCheck::link:
      return "a true reading of a PCIe link under load";
    case HealthCheck::upload:
      return "a large pinned upload, and the link or --min-upload";
    case HealthCheck::download:
      return "a large pinned download, and the link or --min-download";
    case HealthCheck::memory:
      return "a copy or a stream larger than the cache, and the memory's peak or another device of its model";
    case HealthCheck::arithmetic:
      return "the doctor's own test or a figure of compute:fma, and the model's peak or another device of its model";
    case HealthCheck::peer_links:
      return "large direct copies among three or more GPUs, or on two hosts";
    case HealthCheck::duplex:
      return "large pinned copies over PCIe in both directions at once, and in each alone";
    case HealthCheck::alignment:
      return "a large copy both aligned and misaligned";
    case HealthCheck::outlier:
      return "the same figure from another device of its model";
    case HealthCheck::steadiness:
      return "a large pinned copy with six or more repetitions";
    case HealthCheck::conditions:
      return "NVML's reading of other processes and throttling";
    case HealthCheck::errors:
      return "counters of errors on the link or in the memory";
    case HealthCheck::endurance:
      return "a burn-in (--duration)";
    case HealthCheck::all_memory:
      return "the doctor's own test of the free memory";
    case HealthCheck::every_unit:
      return "the doctor's own test of the compute units";
  }
  return {};
}

JudgedDevice::Reading const* JudgedDevice::find(std::string_view figure) const {
  auto const found = std::ranges::find(readings, figure, &Reading::figure);
  return found == readings.end() ? nullptr : &*found;
}

}  // namespace ferry
