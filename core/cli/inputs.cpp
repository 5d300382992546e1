#include "cli/inputs.hpp"

#include "cli/console.hpp"

namespace ferry {
namespace {

RunReader reader_beside(Outputs const& outputs, Gaps gaps) {
  return {.note = note,
          .gaps = gaps,
          .is_output = [&](std::string const& file) { return outputs.writes_to(file); },
          .check_input = [&](std::string const& file) { outputs.protect(file); }};
}

}  // namespace

void read_inputs(Arguments const& paths, Outputs const& outputs, TakeRun const& take, Gaps gaps) {
  for (auto const& path : paths) reader_beside(outputs, gaps).read(path, take);
}

std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs) {
  std::vector<Report> runs;
  read_inputs(paths, outputs, [&](std::string const& /*file*/, Report run) { runs.push_back(std::move(run)); });
  return runs;
}

RunsOrTraces read_runs_or_traces(Arguments const& paths, Outputs const& outputs) {
  RunsOrTraces found;
  auto reader = reader_beside(outputs, Gaps::refused);
  reader.take_trace = [&](Trace trace) { found.traces.push_back(std::move(trace)); };
  for (auto const& path : paths) {
    reader.read(path, [&](std::string const& file, Report run) { found.runs.emplace_back(file, std::move(run)); });
  }
  return found;
}

}  // namespace ferry
