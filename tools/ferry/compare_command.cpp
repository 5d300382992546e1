#include <ferry/suites.hpp>

#include "cli/baseline.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/turns/against.hpp"
#include "report/trace/trace.hpp"
#include "results/readers/folder.hpp"
#include "tools/ferry/commands.hpp"

namespace ferry {
namespace {

constexpr char const* needs_two_sides =
    "two sides are needed, A and B: each a result file, or a folder of them. Only a file of --against holds both";

std::vector<Report> runs_of(RunsOrTraces&& input) {
  std::vector<Report> runs;
  runs.reserve(input.runs.size());
  for (auto& [file, run] : input.runs) runs.push_back(std::move(run));
  return runs;
}

/// A folder may hold the other side, whose runs would then hide a change.
void leave_out(std::string const& other, std::string const& own, RunsOrTraces& input) {
  if (!lies_in(other, own) || lies_in(own, other)) return;
  std::erase_if(input.runs, [&](auto const& run) { return lies_in(run.first, other); });
  if (input.runs.empty()) throw UsageError("'" + own + "' has no results but those of the other side");
}

int deliver_growth(TraceComparison const& comparison, Outputs const& outputs, std::string const& program) {
  if (!outputs.deliver([&](Style const& style) { return render(comparison, style); })) return exit_code::failed;
  if (comparison.verdict == Verdict::pass) return exit_code::ok;
  note(program + ": " + describe(comparison));
  return comparison.verdict == Verdict::fail ? exit_code::failed : exit_code::nothing;
}

}  // namespace

int compare_command(Invocation const& invocation) {
  Outputs outputs({Format::table, Format::json, Format::csv, Format::markdown, Format::html});
  Criteria criteria;
  Side a;
  Side b;
  Flags const devices{{"a-device", "WHICH", "an id or part of a name, where A holds several",
                       [&](auto const& which) { a.device = which; }},
                      {"b-device", "WHICH", "the same for B", [&](auto const& which) { b.device = which; }}};
  bool threshold_given = false;
  auto const note_threshold = [&](Flag const& flag, std::string const&) {
    threshold_given |= flag.name == "threshold";
  };
  auto const paths = parse_arguments(
      invocation.arguments,
      {invocation.program,
       "Says what is faster or slower in B than in A. A side is a result file, or a folder of repeated\n"
       "runs. With --a-device and --b-device, one file can be both sides. A file that --against\n"
       "wrote holds both sides, and is given alone.\n"
       "Of two traces, it names the call sites that copy more; their threshold is 0 unless it is given.",
       devices + watched(criteria.flags(), note_threshold) + outputs.flags(), "A [B]"});
  if (!paths) return exit_code::ok;
  std::error_code absent;
  bool const is_one_file = paths->size() == 1 && !std::filesystem::is_directory(paths->front(), absent);
  bool const has_both_sides = is_one_file && a.device.empty() && b.device.empty();
  if (!has_both_sides && paths->size() != 2 && (paths->size() != 1 || a.device.empty() || b.device.empty())) {
    throw UsageError(needs_two_sides);
  }

  a.name = paths->front();
  b.name = paths->back();
  Comparison const unfinished{.a = a, .b = b, .notes = {run_has_not_ended}, .threshold = criteria.threshold};
  outputs.withdraw_verdicts(*paths, [&](Style const& style) { return render(unfinished, style); });

  CompareOptions options{criteria.threshold, axis_defaults(suites::everything())};
  auto const deliver = [&](Comparison const& comparison) {
    bool const written = outputs.deliver([&](Style const& style) { return render(comparison, style); });
    return written ? criteria.exit_code(comparison, purpose_of(comparison), invocation.program) : exit_code::failed;
  };
  if (has_both_sides) {
    auto const input = read_runs_or_traces(*paths, outputs);
    if (input.runs.size() != 1 || input.runs[0].second.against.empty()) throw UsageError(needs_two_sides);
    auto const& run = input.runs[0].second;
    if (!threshold_given) options.threshold = run.context.threshold.value_or(options.threshold);
    return deliver(judge_turns(run, b.name, options));
  }

  bool const same = a.name == b.name;
  auto in_a = read_runs_or_traces({a.name}, outputs);
  auto in_b = same ? RunsOrTraces{.traces = in_a.traces} : read_runs_or_traces({b.name}, outputs);
  if (in_a.traces.size() != in_b.traces.size())
    throw UsageError("one side is a trace and the other is not; compare like with like");
  if (!in_a.traces.empty()) {
    if (!a.device.empty() || !b.device.empty())
      throw UsageError("traces are compared whole, without --a-device or --b-device");
    auto const growth =
        compare_traces({a.name, in_a.traces[0]}, {b.name, in_b.traces[0]}, threshold_given ? criteria.threshold : 0);
    return deliver_growth(growth, outputs, invocation.program);
  }

  leave_out(b.name, a.name, in_a);
  leave_out(a.name, b.name, in_b);
  auto const first = runs_of(std::move(in_a));
  auto const second = runs_of(std::move(in_b));
  a.runs = first;
  b.runs = same ? first : second;
  return deliver(compare(a, b, options));
}

}  // namespace ferry
