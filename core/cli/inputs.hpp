#pragma once

#include "cli/outputs.hpp"
#include "results/runs.hpp"

namespace ferry {

/// As a RunReader, with its notes on standard error. Also throws UsageError for a file that one of `outputs` would
/// replace.
void read_inputs(Arguments const& paths, Outputs const& outputs, TakeRun const& take, Gaps gaps = Gaps::refused);

/// The same, all at once.
std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs);

/// What some paths hold, where each may also be a trace.
struct RunsOrTraces {
  std::vector<std::pair<std::string, Report>> runs{};  ///< each with its file
  std::vector<Trace> traces{};
};

RunsOrTraces read_runs_or_traces(Arguments const& paths, Outputs const& outputs);

}  // namespace ferry
