#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "results/merge.hpp"

namespace ferry {

int report_command(Invocation const& invocation) {
  Outputs outputs;
  auto const paths =
      parse_arguments(invocation.arguments,
                      {invocation.program,
                       "Writes saved results in any format. A FILE is Ferry's JSON, the output of nvbandwidth or\n"
                       "bandwidthTest, a folder of those, or - for standard input.",
                       outputs.flags(), "FILE..."});
  if (!paths) return exit_code::ok;
  if (paths->empty()) throw UsageError("a result file is needed; `ferry run --output FILE.json` saves one");

  std::vector<std::pair<std::string, Report>> runs;
  read_inputs(*paths, outputs, [&](std::string const& file, Report run) { runs.emplace_back(file, std::move(run)); });
  auto const report = merge(std::move(runs));
  return outputs.deliver([&](Style const& style) { return render(report, style); }) ? exit_code::ok : exit_code::failed;
}

}  // namespace ferry
