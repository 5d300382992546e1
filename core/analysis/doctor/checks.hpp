#pragma once

#include <ferry/doctor.hpp>

#include "analysis/doctor/assessment.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "results/common_setting.hpp"
#include "results/device_index.hpp"
#include "results/models.hpp"
#include "results/query.hpp"

/// The doctor's checks. They leave naming a finding's host and device to the caller.
namespace ferry::check {

/// What one run shows of one device, through all the backends that see it.
struct Evidence {
  DeviceInfo const& device;
  Model model;
  Results measured;
  Results skipped;
  Expectations const& expected;
  ResultsByDevice const& whole_run;  ///< what was measured, on every device
  Investigation const* investigation = nullptr;
  std::vector<SelfTest const*> self_tests{};
  std::vector<Freeze> freezes{};
};

inline constexpr char const* see_cooling =
    "Check its cooling and power supply; nvidia-smi -q -d PERFORMANCE has the details.";
inline constexpr char const* take_out_of_service =
    "Take the device out of service, and see dmesg for errors of the GPU or the bus.";

/// What a link carries, and the shares of that which are too little.
struct Ceiling {
  std::string name;
  double gb_per_s;
  threshold::Shares limits;
  std::string usual;
};

std::optional<Ceiling> ceiling_for(Evidence const& evidence, std::optional<LinkSpeed> link);

/// Whether all was measured that comes before a burn-in, which may itself have been stopped.
inline bool checkup_ended(Report const& run) { return (run.complete || !run.burn_ins.empty()) && !run.context.trouble; }

/// A large copy of pinned memory.
bool shows_link(Result const& result);
/// Those in one direction.
Results large_copies(Results const& results, Direction direction);
/// The fastest of those, or null.
Result const* best_large_copy(Results const& results, Direction direction);
/// Null if there is none.
Result const* fastest(Results const& results);
/// The rate of the fastest large copy in either direction, or 0.
double best_link_rate(Results const& results);
/// A rate that the caller knows the result to have.
inline double rate_of(Result const* result) { return result->gb_per_s().value_or(0); }

/// A fast memory or link moves 16 MB in about the time that it takes to start and time the copy.
/// This is how many times as fast it would be without that.
double launch_allowance(Result const& result);
/// In bytes; 0 if none states a size.
std::uint64_t largest_size(Results const& results);
/// The node whose memory a copy used, where that is known.
std::optional<std::uint64_t> numa_node_of(Result const& copy, DeviceInfo const& device);
/// With its size and method, whatever they are: "upload:aligned (16 MiB, pinned, method driver) on cuda:0".
std::string name_result(Result const& copy);

inline HealthCheck check_of(Direction direction) {
  return direction == Direction::upload ? HealthCheck::upload : HealthCheck::download;
}
/// Information for a share that is healthy.
Severity severity_of(double share, threshold::Shares limits);
/// Lowers a failure to a warning where the figure may not be the device's fault, and says what to do.
void allow_for_doubt(Finding& finding, Result const& result, DeviceInfo const& device);
/// For a figure that a run tried and skipped.
Finding skipped_finding(Result const& skipped);

/// How the link trained. Returns the PCIe link that copies are to be judged against.
std::optional<LinkSpeed> link(Evidence const& evidence, Assessment& assessment);
/// For a link that has too few lanes, or too low a generation.
std::string retraining_advice(FindingCode code);
/// "a healthy Gen4 x16 or Gen5 x8".
std::string describe_fit(double rate, Evidence const& evidence);
/// Why copies can't be judged, and what they suggest.
Finding unknown_link(Evidence const& evidence);
/// Large copies in each direction.
void rates(Evidence const& evidence, std::optional<LinkSpeed> link, Assessment& assessment);
/// Each figure whose peak is known.
void peaks(Evidence const& evidence, Assessment& assessment);
/// The check that such a result, if it failed, is part of.
std::optional<HealthCheck> self_test_behind(Result const& result);
void self_test(SelfTest const& test, Model const& model, Assessment& assessment);
/// The units, their clock and their work in a cycle, against the model's.
void pace(Evidence const& evidence, Assessment& assessment);
bool has_low_power_limit(DeviceInfo const& device);
/// Both directions at once, and all devices at once.
void lanes(Evidence const& evidence, Assessment& assessment);
void alignment(Evidence const& evidence, Assessment& assessment);
/// Noise, other processes and throttling.
void trust(Evidence const& evidence, Assessment& assessment);
/// About the longest of them. There is at least one.
Finding freeze_finding(std::vector<Freeze> const& freezes);
/// The counters of errors on the links and in the memory.
void errors(DeviceInfo const& device, Assessment& assessment);
/// Whether the link corrected more errors under load than a healthy one does.
bool has_many_link_errors(HardwareReadings const& hardware);
/// Whether one of its samples took far longer than the rest.
bool has_stalled(Result const& result);
void endurance(BurnIn const& burn_in, DeviceInfo const& device, Assessment& assessment);
/// What a far NUMA node, pageable memory and small sizes cost.
void habits(Evidence const& evidence, Assessment& assessment);
/// Information that is the same on every healthy machine.
[[nodiscard]] bool is_habit(Finding const& finding);
/// " (ferry::Transfer: 41.1)", if the same copy was also measured by that.
std::string won_back(Results const& results, HostCopy kind);

/// The assessments of a run's devices, by id. A device that is not being judged is absent.
using Assessments = std::map<std::string_view, Assessment*>;
/// Links that fail, or go through the host. `peer_links` calls it.
void peer_routes(Report const& report, Assessments const& assessments);
void peer_links(Report const& report, ResultsByDevice const& measured, Assessments const& assessments);

}  // namespace ferry::check
