#include <ferry/files.hpp>

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "report/trace/trace.hpp"
#include "tools/ferry/commands.hpp"

namespace ferry {
namespace {

int report_trace(Trace const& trace, std::size_t inputs, Outputs const& outputs) {
  if (inputs > 1) throw UsageError("a trace is reported alone; `ferry compare A B` holds two against each other");
  outputs.check_formats(check_trace_format);
  return outputs.deliver([&](Style const& style) { return render(trace, style); }) ? exit_code::ok : exit_code::failed;
}

}  // namespace

int report_command(Invocation const& invocation) {
  Outputs outputs;
  auto const paths =
      parse_arguments(invocation.arguments,
                      {invocation.program,
                       "Writes saved results in any format. A FILE is Ferry's JSON, the output of nvbandwidth,\n"
                       "bandwidthTest, p2pBandwidthLatencyTest or rocm-bandwidth-test, a folder of those, or - for\n"
                       "standard input. With several devices, the report opens with a scorecard.\n"
                       "One FILE may also be what `ferry trace --output` saved.",
                       outputs.flags(), "FILE..."});
  if (!paths) return exit_code::ok;
  if (paths->empty()) throw UsageError("a result file is needed; `ferry run --output FILE.json` saves one");

  auto [runs, traces] = read_runs_or_traces(*paths, outputs);
  if (!traces.empty()) return report_trace(traces.front(), paths->size(), outputs);
  auto const report = merge(std::move(runs));
  return outputs.deliver([&](Style const& style) { return render_with_findings(report, style); }) ? exit_code::ok
                                                                                                  : exit_code::failed;
}

}  // namespace ferry
