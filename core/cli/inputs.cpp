#include "cli/inputs.hpp"

#include "cli/console.hpp"

namespace ferry {

void read_inputs(Arguments const& paths, Outputs const& outputs, TakeRun const& take, Gaps gaps) {
  RunReader const reader{.note = note,
                         .gaps = gaps,
                         .is_output = [&](std::string const& file) { return outputs.writes_to(file); },
                         .check_input = [&](std::string const& file) { outputs.protect(file); }};
  for (auto const& path : paths) reader.read(path, take);
}

std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs) {
  std::vector<Report> runs;
  read_inputs(paths, outputs, [&](std::string const& /*file*/, Report run) { runs.push_back(std::move(run)); });
  return runs;
}

}  // namespace ferry
