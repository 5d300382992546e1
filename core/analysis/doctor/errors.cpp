// A GPU's counters of errors, before and after the load.

#include <algorithm>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/error_counts.hpp"

namespace ferry::check {
namespace {

constexpr char const* signal_advice =
    "The signal is poor: reseat the card and any riser or cable, and see dmesg and lspci -vv for the port.";
constexpr char const* worn_memory_advice = "Watch the count with a burn-in (--duration). If it grows, replace the GPU.";

struct Counter {
  ErrorKind kind;
  char const* noun;
  FindingCode code;
  Severity on_growth;
  char const* advice;
};

constexpr auto counters = std::to_array<Counter>({
    {ErrorKind::replays, "PCIe replay", FindingCode::link_errors, Severity::warn, signal_advice},
    {ErrorKind::aer_corrected, "corrected PCIe error", FindingCode::link_errors, Severity::warn, signal_advice},
    {ErrorKind::aer_uncorrected, "uncorrectable PCIe error", FindingCode::link_errors, Severity::fail, signal_advice},
    {ErrorKind::nvlink, "NVLink error", FindingCode::link_errors, Severity::warn,
     "See nvidia-smi nvlink -e for the link, and reseat the GPU or its bridge."},
    {ErrorKind::ecc_corrected, "corrected memory error", FindingCode::memory_errors, Severity::warn,
     worn_memory_advice},
    {ErrorKind::ecc_uncorrected, "uncorrectable memory error", FindingCode::memory_errors, Severity::fail,
     "Take the GPU out of service, and have it reset or replaced."},
    {ErrorKind::remapped_rows, "remapped row", FindingCode::memory_errors, Severity::warn, worn_memory_advice},
});

bool is_many(std::uint64_t errors, Seconds time) {
  auto const minutes = std::max(1.0, time.count() / 60);
  return static_cast<double>(errors) > threshold::link_errors_a_minute * minutes;
}

void check_counter(Counter const& counter, ErrorCount count, Seconds time, Assessment& assessment) {
  if (count.is_lost) {
    assessment.advise(not_judged(FindingCode::not_measured,
                                 fmt::format("Its count of {}s could no longer be read at the end.", counter.noun),
                                 "See dmesg, and run it again."));
  } else {
    assessment.hold(HealthCheck::errors);
  }
  auto const growth = count.growth();
  bool const usual = is_corrected_on_link(counter.kind) && !is_many(growth, time);
  if (growth != 0) {
    // Two pasted readings don't say how far apart they are.
    auto const span = time == Seconds{} ? "" : " in " + format_duration(time);
    assessment.report(HealthCheck::errors, {.code = counter.code,
                                            .severity = usual ? Severity::info : counter.on_growth,
                                            .message = fmt::format("{} came{} under load, after {} before it.",
                                                                   counted(growth, counter.noun), span, count.before),
                                            .advice = usual ? "Nothing: a healthy link has a few." : counter.advice,
                                            .cost = usual ? 0.0 : 1.0});
  }
  if ((growth == 0 || usual) && is_high(counter.kind, count.before)) {
    assessment.report(HealthCheck::errors,
                      {counter.code, Severity::warn,
                       fmt::format("It has had {} already.", counted(count.before, counter.noun)), counter.advice});
  }
}

void check_remapping(Remapping remapping, Assessment& assessment) {
  if (remapping == Remapping::pending) {
    assessment.report(HealthCheck::errors,
                      {FindingCode::memory_errors, Severity::warn, "A bad row of its memory waits to be remapped.",
                       "Drain the GPU and reset it, which remaps the row."});
  } else if (remapping == Remapping::failed) {
    assessment.report(HealthCheck::errors, {.code = FindingCode::memory_errors,
                                            .severity = Severity::fail,
                                            .message = "A bad row of its memory could not be remapped.",
                                            .advice = "Replace the GPU.",
                                            .cost = 1});
  }
}

/// Some may be another program's doing. Ferry's own would also fail a call.
void check_xid(std::uint64_t code, DeviceInfo const& device, Assessment& assessment) {
  bool const is_shared = device.other_processes.value_or(0) != 0 || is_partition(device);
  Finding finding{.code = FindingCode::xid,
                  .severity = Severity::fail,
                  .message = fmt::format("The driver raised Xid {} under load.", code),
                  .advice = take_out_of_service,
                  .cost = 1};
  if (is_a_programs_xid(code)) {
    finding.severity = is_shared ? Severity::info : Severity::warn;
    finding.advice = "Another program may have caused it, which dmesg names. Run it again on an idle GPU.";
  }
  assessment.report(HealthCheck::errors, finding);
}

}  // namespace

bool has_many_link_errors(HardwareReadings const& hardware) {
  return std::ranges::any_of(hardware.errors, [&](auto const& entry) {
    return is_corrected_on_link(entry.first) && is_many(entry.second.growth(), hardware.counted_for);
  });
}

void errors(DeviceInfo const& device, Assessment& assessment) {
  auto const& hardware = device.hardware;
  for (auto const& counter : counters) {
    auto const found = hardware.errors.find(counter.kind);
    if (found != hardware.errors.end()) check_counter(counter, found->second, hardware.counted_for, assessment);
  }
  if (hardware.remapping) check_remapping(*hardware.remapping, assessment);
  for (auto const code : hardware.xids.value_or(std::vector<std::uint64_t>())) check_xid(code, device, assessment);
  if (hardware.active_nvlinks.value_or(0) != 0 && !hardware.errors.contains(ErrorKind::nvlink)) {
    assessment.advise({FindingCode::partly_tested, Severity::info,
                       "The errors of its NVLinks can't be read, so they are not judged.",
                       "See whether nvidia-smi nvlink -e has them."});
  }
}

}  // namespace ferry::check
