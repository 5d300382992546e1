#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include <ferry/compare.hpp>

#include "analysis/compare/burn_in_rows.hpp"
#include "analysis/compare/change.hpp"
#include "analysis/compare/drift.hpp"
#include "analysis/compare/endings.hpp"
#include "analysis/compare/in_turns.hpp"
#include "analysis/compare/lanes.hpp"
#include "analysis/compare/machine.hpp"
#include "analysis/compare/marker_cost.hpp"
#include "analysis/compare/notes.hpp"
#include "analysis/differences.hpp"
#include "results/device_index.hpp"

namespace ferry {
namespace {

/// What a comparison is to find a change in.
enum class Question { code, machine };

/// Nothing where neither side has anything to say.
std::optional<Row> judge(Match const& match, DevicePair devices, Standard standard, Question question,
                         OwnShift own_shift, std::vector<std::string>& notes) {
  auto const a = results_with(match.a, Status::ok);
  auto const b = results_with(match.b, Status::ok);
  auto const failed = results_with(match.b, Status::failed);
  Row row{a.empty() ? nullptr : a[0], b.empty() ? nullptr : b[0]};
  if (match.a.size() == 1 && match.b.size() == 1 && have_common_turns(*match.a[0], *match.b[0])) {
    estimate_in_turns(*match.a[0], *match.b[0], standard, row);
    return row;
  }
  if (failed.empty() && !a.empty() && !b.empty()) {
    estimate_change(a, b, standard, own_shift, row);
    allow_for_markers({a, b}, devices, standard, own_shift, row, notes);
    judge_lanes(a, b, standard, row);
    if (question == Question::code) allow_for_machine({a, b}, devices, standard.threshold, row);
    row.runs_skipped = match.b.size() - b.size();
    return row;
  }

  row.scale_a = scale_of(a);
  row.scale_b = scale_of(b);
  if (!failed.empty()) {
    row.b = failed[0];
    row.estimate.change = Change::failed;
  } else if (a.empty() && b.empty()) {
    return std::nullopt;
  } else if (b.empty()) {
    row.b = match.b.empty() ? nullptr : match.b[0];
    row.estimate.change = Change::missing;
  } else {
    row.estimate.change = Change::added;
  }
  return row;
}

/// Another tool waives a whole test, which has then no peer to be matched by.
void attach_waivers(Comparison& comparison) {
  std::map<std::pair<std::string, Axes>, Result const*> waived;
  for (auto const& run : comparison.b.runs) {
    for (auto const* result : results_with(run, Status::skipped)) {
      if (result->imported && result->peer.empty()) waived.try_emplace({result->name, result->axes}, result);
    }
  }
  for (auto& row : comparison.rows) {
    if (row.b != nullptr) continue;
    if (auto const found = waived.find({row.a->name, row.a->axes}); found != waived.end()) row.b = found->second;
  }
}

/// Ferry and another tool never measure all the same things.
void mark_other_tools_rows(Comparison& comparison) {
  std::set<bool> origins_of_b;
  for (auto const& run : comparison.b.runs) {
    for (auto const& result : run.results) origins_of_b.insert(result.imported);
  }
  for (auto& row : comparison.rows) {
    row.unasked = row.b == nullptr && !row.device_b.empty() && !origins_of_b.contains(row.a->imported);
  }
}

std::string checking_of(Result const& result) {
  if (result.imported) return {};
  return result.verified ? "verified" : "not verified";
}

void point_into_reports(Row& row, HostTimes const& host_times) {
  for (auto* const side : {&row.a, &row.b}) {
    auto const* const original = host_times.original(*side);
    row.on_host_clock |= original != *side;
    *side = original;
  }
}

/// An id alone tells nothing, as ids shift from run to run, unless the user chose by it.
bool are_different_devices(DevicePair devices, bool chosen) {
  auto const differ = [](std::string const& a, std::string const& b) { return !a.empty() && !b.empty() && a != b; };
  auto const& a = *devices.a;
  auto const& b = *devices.b;
  return differ(a.name, b.name) || differ(a.backend, b.backend) || differ(a.platform, b.platform) ||
         (chosen && a.id != b.id);
}

Question question_of(RunGroup const& group, DevicePair devices, bool chosen) {
  bool const in_fleet = !group.host.empty();
  if (in_fleet || devices.a == nullptr || devices.b == nullptr) return Question::machine;
  Differences of_set_up;
  add_differences(of_set_up, *devices.a, *devices.b);
  add_difference(of_set_up, "uuid", devices.a->uuid, devices.b->uuid);
  return of_set_up.empty() && !are_different_devices(devices, chosen) ? Question::code : Question::machine;
}

/// In a fleet, each host has a device of its own with that id, or none.
DevicePair devices_in(RunGroup const& group, DevicePair devices) {
  if (group.host.empty()) return devices;
  auto const among = [](std::vector<Report const*> const& runs, DeviceInfo const* like) -> DeviceInfo const* {
    for (auto const* run : runs) {
      if (auto const* own = like != nullptr ? find_device(*run, like->id) : nullptr) return own;
    }
    return nullptr;
  };
  return {among(group.a, devices.a), among(group.b, devices.b)};
}

/// One pair of devices in one group of runs.
struct Matched {
  RunGroup const* group;
  DevicePair devices;
  std::string id_a;
  std::string id_b;
  std::vector<Match> matches;
};

bool has_only_different_devices(std::vector<Matched> const& matched, bool chosen) {
  auto const is_pair = [](Matched const& each) { return each.devices.a != nullptr && each.devices.b != nullptr; };
  auto const is_alike = [&](Matched const& each) {
    return is_pair(each) && !are_different_devices(each.devices, chosen);
  };
  return std::ranges::any_of(matched, is_pair) && std::ranges::none_of(matched, is_alike);
}

/// How often B repeats A, in each group. Its files don't tell: a repeat may take several, and some may be another
/// program's.
std::map<RunGroup const*, std::size_t> repeats_in_b(std::vector<Matched> const& matched) {
  std::map<RunGroup const*, std::size_t> repeats;
  for (auto const& each : matched) {
    auto& most = repeats[each.group];
    for (auto const& match : each.matches) {
      bool const is_once_a_run = match.a.size() == each.group->a.size();
      if (is_once_a_run) most = std::max(most, match.b.size());
    }
    most = std::min(most, each.group->b.size());
  }
  return repeats;
}

/// What each of A's repeats has, each of B's should have.
std::size_t repeats_without(Match const& match, RunGroup const& group, std::size_t repeats_of_b) {
  bool const is_in_all_of_a = group.a.size() > 1 && match.a.size() >= group.a.size();
  if (match.b.empty() || !is_in_all_of_a) return 0;
  return repeats_of_b - std::min(repeats_of_b, match.b.size());
}

ResultsByDevice results_in(std::vector<Report const*> const& runs) {
  Results results;
  for (auto const* run : runs) {
    for (auto const& result : run->results) results.push_back(&result);
  }
  return ResultsByDevice(results);
}

/// Of the device that has these results: "cuda:0", "node1/cuda:0" in a fleet, or nothing.
std::string id_in(RunGroup const& group, Results const& results) {
  if (results.empty()) return {};
  return group.host.empty() ? results[0]->device : group.host + '/' + results[0]->device;
}

void note_hosts(std::vector<RunGroup> const& groups, std::set<std::string> const& failing,
                std::vector<std::string>& notes) {
  std::vector<std::string> gone;
  for (auto const& group : groups) {
    if (group.b.empty() && !group.host.empty()) gone.push_back(group.host);
  }
  if (!failing.empty())
    notes.push_back(fmt::format("Hosts that are slower or failed in B: {}", fmt::join(failing, ", ")));
  if (!gone.empty()) notes.push_back(fmt::format("Hosts that B lacks: {}", fmt::join(gone, ", ")));
  notes.emplace_back(
      "The sides share their hosts, so each host is compared with itself. With one run of a host on each side, its "
      "intervals may be too narrow.");
}

void drop_repeats(std::vector<std::string>& notes) {
  std::set<std::string> said;
  std::erase_if(notes, [&](std::string const& note) { return !said.insert(note).second; });
}

}  // namespace

Comparison compare(Side const& side_a, Side const& side_b, CompareOptions const& options) {
  if (side_a.runs.empty() || side_b.runs.empty()) throw UsageError("each side of a comparison needs a run");
  auto const threshold = options.threshold;
  if (!(threshold >= 0 && threshold <= 1)) throw UsageError("a comparison's threshold must be from 0 to 1");
  Comparison comparison{.threshold = threshold};
  comparison.a = with_burn_in_rows(side_a, comparison);
  comparison.b = with_burn_in_rows(side_b, comparison);
  auto const& a = comparison.a;
  auto const& b = comparison.b;
  HostTimes host_times;
  auto& differences = comparison.differences;
  auto const pairs = pair_devices(a, b);
  bool const chosen = !a.device.empty() && !b.device.empty();

  auto const groups = group_runs(a, b, options.guards_code);
  std::vector<Matched> matched;
  std::size_t judged = 0;
  for (auto const& group : groups) {
    auto const of_a = results_in(group.a);
    auto const of_b = results_in(group.b);
    for (auto const pair : pairs) {
      auto const devices = devices_in(group, pair);
      if (devices.a != nullptr && devices.b != nullptr) add_differences(differences, *devices.a, *devices.b);
      auto const results_a = devices.a != nullptr ? of_a.of(devices.a->id) : Results{};
      auto const results_b = devices.b != nullptr ? of_b.of(devices.b->id) : Results{};
      auto matches = match_results(results_a, results_b, options.defaults, host_times, comparison.notes);
      for (auto const& match : matches) judged += match.a.empty() || match.b.empty() ? 0U : 1U;
      matched.push_back({&group, devices, id_in(group, results_a), id_in(group, results_b), std::move(matches)});
    }
  }
  comparison.different_devices = has_only_different_devices(matched, chosen);
  std::set<std::string> failing_hosts;
  auto const repeats_of_b = repeats_in_b(matched);
  for (auto const& [group, devices, id_a, id_b, matches] : matched) {
    auto const question = options.guards_code ? Question::code : question_of(*group, devices, chosen);
    auto const own_shifts = shifts_beyond_drift(matches, group->a.size(), group->b.size(), judged);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      auto row = judge(matches[i], devices, {threshold, judged}, question, own_shifts[i], comparison.notes);
      if (!row) continue;
      point_into_reports(*row, host_times);
      row->runs_skipped += repeats_without(matches[i], *group, repeats_of_b.at(group));
      row->device_a = id_a;
      row->device_b = id_b;
      comparison.rows.push_back(*row);
      if (row->fails()) failing_hosts.insert(group->host);
      if (row->estimate.ratio) add_difference(differences, "data", checking_of(*row->a), checking_of(*row->b));
    }
  }
  bool const by_host = groups.size() > 1;
  if (by_host) note_hosts(groups, failing_hosts, comparison.notes);
  add_differences(differences, a.runs.front().context, b.runs.front().context);
  attach_waivers(comparison);
  mark_other_tools_rows(comparison);
  judge_endings(comparison, groups);
  if (!by_host) note_pooled_imports(comparison);
  if (comparison.took_turns()) note_turns(comparison);
  add_notes_on_rows(comparison);
  drop_repeats(comparison.notes);
  return comparison;
}

}  // namespace ferry
