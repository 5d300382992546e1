#pragma once

#include <ferry/compare.hpp>

#include "analysis/compare/clocks.hpp"
#include "results/query.hpp"

namespace ferry {

/// A device of each side. One of them is null where a side has no counterpart.
struct DevicePair {
  DeviceInfo const* a;
  DeviceInfo const* b;
};

/// One with one, or else by id. Throws UsageError if neither can be done.
std::vector<DevicePair> pair_devices(Side const& a, Side const& b);

/// The runs of each side that are held against each other.
struct RunGroup {
  std::string host{};  ///< empty where all runs are repeats of one set-up
  std::vector<Report const*> a{};
  std::vector<Report const*> b{};
};

/// A group for each host where the sides are one fleet before and after. Otherwise one group of all runs.
/// A gate's B is one job, on any host of the pool that recorded A.
std::vector<RunGroup> group_runs(Side const& a, Side const& b, bool is_gate);

/// One row's result in each run that has it.
struct Match {
  Results a{};
  Results b{};
};

/// One device's results of each side. By identity, and for imports by the nearest thing measured, which `notes` then
/// says. Where only one side has a row on the host's clock, the other's host times are put into `host_times`.
std::vector<Match> match_results(Results const& a, Results const& b, AxisDefaults const& defaults,
                                 HostTimes& host_times, std::vector<std::string>& notes);

}  // namespace ferry
