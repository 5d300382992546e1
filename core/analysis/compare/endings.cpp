#include "analysis/compare/endings.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "results/describe.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

/// Also each run that was merged into it.
bool all_ended_well(Report const& run) {
  return ended_well(run) &&
         std::ranges::none_of(run.merged, [](MergedRun const& each) { return each.context.trouble.has_value(); });
}

void note_bad_endings(char letter, Side const& side, std::vector<std::string>& notes) {
  auto const note_trouble = [&](Context const& context) {
    if (context.trouble) notes.push_back(fmt::format("{}'s run failed: {}", letter, context.trouble->message));
  };
  for (auto const& run : side.runs) {
    note_trouble(run.context);
    for (auto const& each : run.merged) note_trouble(each.context);
    if (!run.complete && !run.context.trouble) {
      notes.push_back(fmt::format("{} is incomplete: its run ended before all its cases had.", letter));
    }
  }
}

void note_inputs(char letter, Side const& side, std::vector<std::string>& notes) {
  for (auto const& run : side.runs) {
    if (run.context.imported_from.empty()) continue;
    for (auto const& note : run.context.notes) notes.push_back(fmt::format("In {}: {}", letter, note));
  }
}

void note_pooling(char letter, Side const& side, std::vector<std::string>& notes) {
  std::set<std::string_view> hosts;
  for (auto const& run : side.runs) {
    if (!run.context.imported_from.empty()) hosts.insert(run.context.host);
  }
  if (hosts.size() < 2) return;
  notes.push_back(
      fmt::format("{}'s runs are of {} hosts, and are taken as repeats of one. `ferry doctor` names the slow hosts.",
                  letter, hosts.size()));
}

/// B's failures are rows. A's are not B's fault, but they say something of the machine.
void note_failures_of_a(Side const& a, std::vector<std::string>& notes) {
  for (auto const& run : a.runs) {
    auto const failed = results_with(run, Status::failed);
    if (failed.empty()) continue;
    auto const others = failed.size() == 1 ? "" : fmt::format(" ({} more failed in that run)", failed.size() - 1);
    notes.push_back(fmt::format("In A, {} failed: {}{}", describe(*failed[0]), failed[0]->reason, others));
  }
}

/// Nobody can tell which rows a baseline lacks if none of its runs ended well, and so what is not being guarded.
void judge_baselines(Comparison& comparison, std::vector<RunGroup> const& groups) {
  auto const is_whole = [](Report const* run) { return all_ended_well(*run); };
  std::vector<std::string> hosts;
  for (auto const& group : groups) {
    if (group.a.empty() || std::ranges::any_of(group.a, is_whole)) continue;
    comparison.of_runs = Verdict::inconclusive;
    if (!group.host.empty()) hosts.push_back(group.host);
  }
  if (hosts.empty()) return;
  comparison.notes.push_back(fmt::format("Hosts with no run in A that ended well: {}", fmt::join(hosts, ", ")));
}

}  // namespace

void judge_endings(Comparison& comparison, std::vector<RunGroup> const& groups) {
  judge_baselines(comparison, groups);
  if (!std::ranges::all_of(comparison.b.runs, all_ended_well)) comparison.of_runs = Verdict::fail;
  note_bad_endings('B', comparison.b, comparison.notes);
  note_bad_endings('A', comparison.a, comparison.notes);
  note_failures_of_a(comparison.a, comparison.notes);
  note_inputs('B', comparison.b, comparison.notes);
  note_inputs('A', comparison.a, comparison.notes);
}

void note_pooled_imports(Comparison& comparison) {
  note_pooling('B', comparison.b, comparison.notes);
  note_pooling('A', comparison.a, comparison.notes);
}

}  // namespace ferry
