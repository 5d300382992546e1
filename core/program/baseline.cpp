#include "program/baseline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "program/console.hpp"
#include "program/inputs.hpp"
#include "writers/comparison.hpp"

namespace ferry {

Flags Criteria::flags() {
  return {{"threshold", "PERCENT", "the least change in time that counts (5%)",
           [this](std::string const& text) { threshold = parse_fraction("threshold", text); }},
          {"fail-on", "VERDICT", "fail (the default), or inconclusive too", [this](std::string const& name) {
             if (name != "fail" && name != "inconclusive") refuse_choice("verdict", name, {"fail", "inconclusive"});
             strict = name == "inconclusive";
           }}};
}

int Criteria::exit_code(Comparison const& comparison, std::string const& program) const {
  auto const verdict = comparison.verdict();
  if (verdict != Verdict::fail && !comparison.has_common_rows()) {
    note(program +
         ": the two sides have no measured result in common; run the same cases with the same axes and clock");
    return exit_code::nothing;
  }
  if (verdict == Verdict::pass || (verdict == Verdict::inconclusive && !strict)) return exit_code::ok;
  auto const first = std::ranges::find_if(comparison.rows, &Row::fails);
  note(fmt::format("{}: {}{}", program, describe(comparison),
                   first == comparison.rows.end() ? "" : "; the first is " + describe(first->subject())));
  return exit_code::failed;
}

Flags Baseline::flags() {
  return Flags{{"baseline", "FILE|DIR", "compare with earlier runs, and fail if something is slower or gone",
                [this](std::string const& path) { paths_.push_back(path); }}} +
         watched(criteria_.flags(), [this](Flag const&, std::string const&) { criteria_given_ = true; });
}

void Baseline::load(Outputs const& outputs) {
  if (criteria_given_ && paths_.empty()) throw UsageError("--threshold and --fail-on need a --baseline");
  runs_ = read_inputs(paths_, outputs);
  for (auto& run : runs_) {
    std::erase_if(run.results,
                  [&](Result const& result) { return !is_selected(options_.selection.cases, result.name); });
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

void Baseline::confirm(Session& session) {
  // A busy spell on the machine often outlasts one more measurement. A real regression outlasts any number.
  for (int retry = 0; retry < 2; ++retry) {
    std::set<std::size_t> suspects;
    for (auto const& row : judge(session.report()).rows) {
      if (row.estimate.change != Change::slower) continue;
      suspects.insert(static_cast<std::size_t>(row.b - session.report().results.data()));
    }
    if (suspects.empty()) return;
    suspects_ = std::max(suspects_, suspects.size());
    session.measure_again(suspects);
  }
}

Comparison Baseline::judge(Report const& report) const {
  auto comparison = compare({.runs = runs_, .name = "the baseline"}, {.runs = {&report, 1}, .name = "this run"},
                            criteria_.threshold, group_);
  std::set<std::pair<std::string, std::string>> present;
  for (auto const& result : report.results) present.emplace(result.device, result.name);
  bool const every_device = std::ranges::count(options_.devices.devices, "all") != 0;
  // Sizes and devices that this run didn't ask for are not gone. Nor are another tool's cases.
  for (auto& row : comparison.rows) {
    bool const gone = row.device_b.empty() ? every_device : !present.contains({row.device_b, row.subject().name});
    row.required = row.b != nullptr || (gone && !row.subject().imported);
  }
  if (suspects_ != 0)
    comparison.notes.push_back(fmt::format("{} looked slower and got up to two more measurements. The last is shown.",
                                           counted(suspects_, "result")));
  return comparison;
}

}  // namespace ferry
