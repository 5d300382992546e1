// Whether a device's figures can be taken at their word.

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"
#include "results/burn_in.hpp"
#include "results/describe.hpp"

namespace ferry::check {
namespace {

void check_noise(Results const& results, Assessment& assessment) {
  for (auto const direction : {Direction::upload, Direction::download}) {
    auto const* const best = best_large_copy(results, direction);
    auto const spread = best != nullptr ? relative_spread(*best) : std::nullopt;
    if (!spread) continue;
    assessment.hold(HealthCheck::steadiness);
    if (*spread <= threshold::noisy) continue;
    assessment.report(
        HealthCheck::steadiness,
        {FindingCode::noisy, Severity::warn,
         fmt::format("The pinned {}'s figure is known only to ±{}.", name_of(direction), format_percent(*spread)),
         "Stop other work on this machine, or raise --max-time, and run it again."});
  }
}

void check_conditions(DeviceInfo const& device, Assessment& assessment) {
  if (device.other_processes) assessment.hold(HealthCheck::conditions);
  if (auto const others = device.other_processes.value_or(0); others != 0) {
    assessment.report(HealthCheck::conditions, {FindingCode::busy, Severity::warn,
                                                fmt::format("{} other {} this GPU, so its figures may be too low.",
                                                            others, others == 1 ? "process uses" : "processes use"),
                                                "Stop them (nvidia-smi lists them), and run it again."});
  }
  if (!device.throttling.empty()) {
    bool const is_a_fault = device.throttling != std::vector{std::string(power_limit)};
    assessment.report(HealthCheck::conditions,
                      {FindingCode::throttled, is_a_fault ? Severity::fail : Severity::warn,
                       fmt::format("The GPU is slowed by {}.", fmt::join(device.throttling, " and ")), see_cooling});
  }
}

void check_stalls(Results const& results, Assessment& assessment) {
  for (auto const* result : results) {
    if (!has_stalled(*result)) continue;
    auto const time = result->time.value_or(Times{});
    return assessment.report(HealthCheck::steadiness,
                             {FindingCode::stall, Severity::warn,
                              fmt::format("One sample of {} took {}, where most take {}.", describe(*result),
                                          format_time(time.max), format_time(time.p50)),
                              "See dmesg, and whether a burn-in (--duration 10m) stalls too."});
  }
}

void check_cpu(Investigation const& investigation, Assessment& assessment) {
  auto const share = investigation.background.cpu_share.value_or(1);
  if (share >= threshold::starved) return;
  assessment.report(HealthCheck::conditions,
                    {FindingCode::busy, Severity::warn, "Ferry was short of CPU time, so its figures may be too low.",
                     "Give it a CPU of its own, and run it again."});
}

}  // namespace

bool has_stalled(Result const& result) {
  auto const time = result.time.value_or(Times{});
  return time.max >= 2 * threshold::stall && time.max >= threshold::stall_to_usual * time.p50;
}

Finding freeze_finding(std::vector<Freeze> const& freezes) {
  auto const longest = std::ranges::max(freezes, {}, &Freeze::length);
  auto const others = freezes.size() > 1 ? fmt::format(" It did so at least {} times.", freezes.size()) : "";
  return {
      FindingCode::stall, Severity::warn,
      fmt::format("The run stood still for {}, in {}.{}", format_duration(longest.length), longest.during, others),
      "See dmesg, and whether a burn-in (--duration 10m) stalls too. A pause of the host or of Ferry looks the same."};
}

void trust(Evidence const& evidence, Assessment& assessment) {
  check_noise(evidence.measured, assessment);
  check_conditions(evidence.device, assessment);
  if (evidence.freezes.empty()) {
    check_stalls(evidence.measured, assessment);
  } else {
    assessment.report(HealthCheck::steadiness, freeze_finding(evidence.freezes));
  }
  if (evidence.investigation != nullptr) check_cpu(*evidence.investigation, assessment);
}

}  // namespace ferry::check
