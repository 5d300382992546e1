#include "cli/baseline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/retries.hpp"
#include "device/choice.hpp"
#include "device/selectors.hpp"
#include "measure/context.hpp"
#include "measure/plan/spelling.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

/// More turns would not help.
bool is_unguarded_in_turns(Comparison const& comparison) {
  auto const is_unjudged = [](Row const& row) {
    return row.estimate.change == Change::inconclusive && !row.estimate.ratio;
  };
  return comparison.took_turns() && std::ranges::any_of(comparison.rows, is_unjudged);
}

/// A runner's CPUs have their busy spells. A GPU that slows down needs a look.
bool is_of_slower_gpu(Row const& row) {
  auto const& machine = row.machine_change;
  bool const of_gpu = machine && (machine->part == YardstickPart::link || machine->part == YardstickPart::device_copy);
  return of_gpu && machine->ratio > 1 && row.estimate.interval && row.estimate.interval->low > 1;
}

}  // namespace

Flags Criteria::flags() {
  return {{"threshold", "PERCENT", "the least change in time that counts (5%)",
           [this](std::string const& text) { threshold = parse_fraction("threshold", text); }},
          {"fail-on",
           "VERDICT",
           "fail (the default), or inconclusive too",
           [this](std::string const& name) {
             strict = choose("verdict", name, {"fail", "inconclusive"}) == "inconclusive";
           },
           {"fail", "inconclusive"}}};
}

int Criteria::exit_code(Comparison const& comparison, Purpose purpose, std::string const& program) const {
  auto const verdict = comparison.verdict();
  if (verdict != Verdict::fail && !comparison.has_common_rows()) {
    note(program +
         ": the two sides have no measured result in common; run the same cases with the same axes and clock");
    return exit_code::nothing;
  }
  auto const& rows = comparison.rows;
  bool const failed = verdict == Verdict::fail || (verdict == Verdict::inconclusive && strict);
  // Noise comes and goes, but a figure that B lacks is unguarded in every run. Other devices can do other things.
  bool const lacks_a_figure = purpose == Purpose::verdict && std::ranges::any_of(rows, &Row::lacking_in_b);
  bool const a_crashed = comparison.of_runs == Verdict::inconclusive;
  bool const has_gap =
      lacks_a_figure || a_crashed || is_unguarded_in_turns(comparison) || std::ranges::any_of(rows, is_of_slower_gpu);
  if (!failed && !has_gap) return exit_code::ok;
  auto first = std::ranges::find_if(rows, &Row::fails);
  if (first == rows.end()) first = std::ranges::find_if(rows, &Row::lacking_in_b);
  note(fmt::format("{}: {}{}", program, describe(comparison, purpose),
                   first == rows.end() ? "" : "; the first is " + describe(first->subject())));
  return failed ? exit_code::failed : exit_code::nothing;
}

Flags Baseline::flags() {
  Flags const baseline{{"baseline", "FILE|DIR", "compare with earlier runs, and fail if something is slower or gone",
                        [this](std::string const& path) { paths_.push_back(path); }}};
  auto const note_given = [this](Flag const&, std::string const&) { criteria_given_ = true; };
  return baseline + watched(criteria_.flags(), note_given);
}

void Baseline::load(Outputs const& outputs) {
  if (criteria_given_ && paths_.empty()) throw UsageError("--threshold and --fail-on need --against or a --baseline");
  if (paths_.empty()) return;
  select_backends(backends(), options_.devices.backend);  // refuses a mistyped one

  Report const unfinished{.context = new_context(options_.sampling)};
  outputs.withdraw_verdicts(paths_, [&](Style const& style) { return render(unfinished, style); });
  runs_ = read_inputs(paths_, outputs);
  for (auto& run : runs_) {
    auto const figures = results_with(run, Status::ok).size();
    std::erase_if(run.results,
                  [&](Result const& result) { return !is_selected(options_.selection.cases, result.name); });
    unselected_ = std::max(unselected_, figures - results_with(run, Status::ok).size());
  }
}

void Baseline::check(Devices const& devices) const {
  Report outline;
  for (auto const& device : devices) {
    outline.devices.push_back(device->info());
    outline.results.push_back({.device = device->info().id, .status = Status::skipped});
  }
  std::ignore = judge(outline);
}

void Baseline::confirm(Recorder& recorder) {
  auto const compare = [this](Report const& report) { return judge(report); };
  notes_ = retry_slower_rows(recorder, compare);
}

bool Baseline::asks_for(std::string const& id, Report const& report) const {
  auto const& request = options_.devices;
  return std::ranges::any_of(runs_, [&](Report const& run) {
    auto const* const device = find_device(run, id);
    if (device == nullptr) return false;
    if (request.devices.empty()) {
      return request.backend == "all" && std::ranges::count(report.devices, device->backend, &DeviceInfo::backend) == 0;
    }
    bool const allowed = request.backend == "auto" || request.backend == "all" || request.backend == device->backend;
    return allowed && match_devices(list_of(run.devices), request.devices).selects(*device);
  });
}

Comparison Baseline::judge(Report const& report) const {
  auto comparison = compare({.runs = runs_, .name = "the baseline"}, {.runs = {&report, 1}, .name = "this run"},
                            {.threshold = criteria_.threshold, .defaults = axis_defaults(group_), .guards_code = true});
  std::map<std::pair<std::string, std::string>, Results> present;
  for (auto const& result : report.results) present[{result.device, result.name}].push_back(&result);
  // Sizes and devices that this run didn't ask for are not gone. Nor are another tool's cases.
  auto const gone = [&](Row const& row) {
    if (row.device_b.empty()) return asks_for(row.device_a, report);
    auto const& of_case = present[{row.device_b, row.a->name}];
    // The same point without its peer, or on the clock that it fell back to.
    return of_case.empty() || std::ranges::any_of(of_case, [&](Result const* now) {
             return std::ranges::is_permutation(now->axes, row.a->axes) &&
                    (now->clock == row.a->clock ? now->status == Status::skipped : !options_.sampling.clock);
           });
  };
  // With no flag to explain it, a size may have been dropped from the program.
  auto const is_left_out_by_user = [&](Row const& row) {
    auto const is_given = [&](auto const& axis) { return options_.selection.axes.contains(axis.first); };
    return row.a->imported || row.device_b.empty() || options_.sampling.clock ||
           std::ranges::any_of(row.a->axes, is_given);
  };
  for (auto& row : comparison.rows) {
    row.required = row.b != nullptr || (!row.a->imported && gone(row));
    row.unasked = !row.required && is_left_out_by_user(row);
  }
  comparison.unselected = unselected_;
  comparison.notes.insert(comparison.notes.end(), notes_.begin(), notes_.end());
  return comparison;
}

}  // namespace ferry
