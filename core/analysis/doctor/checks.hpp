#pragma once

#include "analysis/doctor/doctor.hpp"
#include "results/query.hpp"

/// The doctor's checks. Each adds findings, and leaves naming their host and device to the caller unless it spans them.
namespace ferry::check {

using Findings = std::vector<Finding>;

/// For something that could not be judged.
inline Finding unsettled(std::string code, std::string message, std::string advice) {
  return {.code = std::move(code),
          .severity = Severity::info,
          .message = std::move(message),
          .advice = std::move(advice),
          .unsettled = true};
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
void machine(DeviceInfo const& device, Results const& results, Findings& findings);
/// What pageable memory, misalignment and small sizes cost.
void habits(Results const& results, Findings& findings);
[[nodiscard]] bool is_habit(Finding const& finding);

void outliers(std::vector<Patient> const& patients, Findings& findings);
void census(std::map<std::string, Doctor::Host> const& hosts, Expectations const& expected, Findings& findings);

}  // namespace ferry::check
