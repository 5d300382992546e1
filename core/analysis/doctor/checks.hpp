#pragma once

#include <ferry/doctor.hpp>

#include "analysis/doctor/hardware_set.hpp"
#include "analysis/names.hpp"
#include "results/device_index.hpp"
#include "results/query.hpp"

/// The doctor's checks. Each adds findings, and leaves naming their host and device to the caller unless it spans them.
namespace ferry::check {

using Findings = std::vector<Finding>;

/// What all the reports of one host say of its devices.
struct Host {
  std::vector<DeviceInfo> gpus{};  ///< each once, whichever backends see it
  HardwareSet hardware{};          ///< of those
  std::vector<BusGpu> unseen{};
  bool has_judged_device = false;
  bool troubled = false;
};

/// For something that could not be judged.
inline Finding not_judged(FindingCode code, std::string message, std::string advice) {
  return {.code = code,
          .severity = Severity::info,
          .message = std::move(message),
          .advice = std::move(advice),
          .not_judged = true};
}

/// A large copy of pinned memory.
bool shows_link(Result const& result);
/// The fastest of those, or null.
Result const* best_large_copy(Results const& results, Direction direction);
/// Its rate, which the caller knows it to have.
inline double rate_of(Result const* result) { return result->gb_per_s().value_or(0); }

/// The link itself, and large copies against its ceiling. Returns the link that they were judged against.
std::optional<LinkSpeed> link(DeviceInfo const& device, Results const& results, Expectations const& expected,
                              Findings& findings);
/// Noise, other processes and throttling.
void trust(DeviceInfo const& device, Results const& results, Findings& findings);
/// NUMA nodes, overlap and shared links.
void machine(DeviceInfo const& device, ResultsByDevice const& results, Findings& findings);
/// What pageable memory, misalignment and small sizes cost.
void habits(Results const& results, Findings& findings);
[[nodiscard]] bool is_habit(Finding const& finding);

/// Also marks the readings that are slow.
void outliers(std::vector<JudgedDevice>& devices, Findings& findings);
void device_counts(std::map<std::string, Host> const& hosts, Expectations const& expected, Findings& findings);

}  // namespace ferry::check
