#pragma once

#include <ferry/doctor.hpp>

#include "analysis/doctor/machines.hpp"

/// The checks that hold devices and machines against others of their kind, once every report has been seen.
namespace ferry::check {

/// A device as the diagnosis will show it.
struct Member {
  KnownDevice const* known;
  JudgedDevice* judged;
};

/// A finding or nothing for each member. It also sets each one's outcome, and marks the readings that are slow.
std::vector<std::optional<Finding>> outliers(std::vector<Member> const& members);
Findings device_counts(std::map<std::string, Machine const*> const& machines, Expectations const& expected);
/// Machines whose driver, VBIOS, memory size, links or burn-in differ from those of most with the same model. In a
/// sign-off, also those with another model.
Findings unlike_peers(std::map<std::string, Machine const*> const& machines, Expectations const& expected);

struct RollCall {
  Findings findings;  ///< on hosts that never answered, and on files of an earlier job
  std::vector<std::string> absent;
  std::map<Machine const*, std::string> addresses;  ///< as the user's list spells them
  std::vector<std::string> notes;
};
RollCall call_roll(std::map<std::string, Machine const*> const& machines, Expectations const& expected);

}  // namespace ferry::check
