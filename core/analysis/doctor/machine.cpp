// Findings about the machine around the link.

#include <algorithm>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "base/quantity.hpp"

namespace ferry::check {
namespace {

void check_numa(DeviceInfo const& device, Results const& results, Findings& findings) {
  constexpr auto unbound = ~std::uint64_t{0};
  std::optional<Finding> worst;
  for (auto const direction : {Direction::upload, Direction::download}) {
    std::map<double, std::uint64_t> nodes;  // by rate
    auto const node_of = [&](Result const& result) {
      return axis_or(result, "numa", device.numa_node.value_or(unbound));
    };
    for (auto const& on_node : group_by(results, node_of)) {
      auto const* const best = best_large_copy(on_node, direction);
      if (best != nullptr && node_of(*best) != unbound) nodes[rate_of(best)] = node_of(*best);
    }
    if (nodes.size() < 2) continue;
    auto const [slow, far] = *nodes.begin();
    auto const [fast, near] = *nodes.rbegin();
    auto const lost = 1 - slow / fast;
    if (lost <= (worst ? worst->cost : threshold::far_numa)) continue;
    worst = {
        .code = FindingCode::far_numa,
        .severity = Severity::info,
        .message =
            fmt::format("Memory on NUMA node {} {}s at {} GB/s, {} slower than node {} at {}.", far, name_of(direction),
                        format_figure(slow), format_percent(lost), near, format_figure(fast)),
        .advice = fmt::format("Start programs for this device with numactl --cpunodebind={0} --membind={0}.", near),
        .cost = lost};
  }
  if (worst) findings.push_back(*worst);
}

/// The lane's rate with the others idle: from the same result, or else the device's best.
double alone(Part const& part, ResultsByDevice const& results, Direction direction) {
  auto const* const best = best_large_copy(results.of(part.device), direction);
  return part.alone_gb_per_s.value_or(best != nullptr ? rate_of(best) : 0);
}

void check_overlap(Result const& both, ResultsByDevice const& results, Findings& findings) {
  double faster = 0;
  for (auto const direction : {Direction::upload, Direction::download}) {
    auto const part = std::ranges::find(both.parts, name_of(direction), &Part::name);
    faster =
        std::max(faster, alone(part != both.parts.end() ? *part : Part{.device = both.device}, results, direction));
  }
  if (rate_of(&both) >= threshold::overlap * faster) return;
  findings.push_back(
      {FindingCode::no_overlap, Severity::info,
       fmt::format("Both directions at once reach {} GB/s, only {:.2f} times the faster one alone.",
                   format_figure(rate_of(&both)), rate_of(&both) / faster),
       "Overlap copies with kernels rather than with each other: the host, or a single copy engine, is the limit."});
}

void check_sharing(Result const& all, ResultsByDevice const& results, Findings& findings) {
  auto const direction = meaning_of(all.name).direction.value();
  double sum = 0;
  for (auto const& part : all.parts) sum += alone(part, results, direction);
  if (all.parts.size() < 2 || rate_of(&all) >= threshold::shared_link * sum) return;
  findings.push_back(
      {.code = FindingCode::shared_link,
       .severity = Severity::info,
       .message = fmt::format("{} devices {} {} GB/s together, {} of the {} that they reach one at a time.",
                              all.parts.size(), name_of(direction), format_figure(rate_of(&all)),
                              format_percent(rate_of(&all) / sum), format_figure(sum)),
       .advice = "They share a switch or the host's memory (see lspci -t): stagger their transfers, or use devices on "
                 "separate switches.",
       .cost = 1 - rate_of(&all) / sum});
}

}  // namespace

void machine(DeviceInfo const& device, ResultsByDevice const& results, Findings& findings) {
  auto const& own = results.of(device.id);
  check_numa(device, own, findings);
  auto const fastest_large = [&](CaseMeaning meaning) {
    auto const large = filter(own, [&](Result const& each) {
      return meaning_of(each.name) == meaning && is_large(each) && each.gb_per_s() &&
             memory_of(each) != MemoryKind::pageable;
    });
    return large.empty() ? nullptr : *std::ranges::max_element(large, {}, rate_of);
  };
  if (auto const* both = fastest_large({CaseKind::duplex})) check_overlap(*both, results, findings);
  for (auto const direction : {Direction::upload, Direction::download}) {
    if (auto const* all = fastest_large({CaseKind::all_devices, direction})) check_sharing(*all, results, findings);
  }
}

void trust(DeviceInfo const& device, Results const& results, Findings& findings) {
  for (auto const direction : {Direction::upload, Direction::download}) {
    auto const* const best = best_large_copy(results, direction);
    auto const spread = best != nullptr ? relative_spread(*best).value_or(0) : 0;
    if (spread <= threshold::noisy) continue;
    findings.push_back(
        {FindingCode::noisy, Severity::warn,
         fmt::format("The pinned {}'s figure is known only to ±{}.", name_of(direction), format_percent(spread)),
         "Stop other work on this machine, or raise --max-time, and run it again."});
  }
  if (auto const others = device.other_processes.value_or(0); others != 0) {
    findings.push_back({FindingCode::busy, Severity::warn,
                        fmt::format("{} other {} this GPU, so its figures may be too low.", others,
                                    others == 1 ? "process uses" : "processes use"),
                        "Stop them (nvidia-smi lists them), and run it again."});
  }
  if (!device.throttling.empty()) {
    findings.push_back({FindingCode::throttled, Severity::warn,
                        fmt::format("The GPU is slowed by {}.", fmt::join(device.throttling, " and ")),
                        "Check its cooling and power supply; nvidia-smi -q -d PERFORMANCE has the details."});
  }
}

}  // namespace ferry::check
