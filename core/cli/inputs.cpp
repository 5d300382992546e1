#include "cli/inputs.hpp"

#include <ferry/files.hpp>

namespace ferry {

void read_inputs(Arguments const& paths, Outputs const& outputs,
                 std::function<void(std::string const& file, Report run)> const& take) {
  for (auto const& path : paths) {
    for (auto const& file : files_at(path)) {
      outputs.protect(file);
      for (auto& run : read_reports(file)) take(file, std::move(run));
    }
  }
}

std::vector<Report> read_inputs(Arguments const& paths, Outputs const& outputs) {
  std::vector<Report> runs;
  read_inputs(paths, outputs, [&](std::string const& /*file*/, Report run) { runs.push_back(std::move(run)); });
  return runs;
}

}  // namespace ferry
