#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <ferry/compare.hpp>

#include "analysis/compare/change.hpp"
#include "analysis/compare/drift.hpp"
#include "results/device_index.hpp"
#include "results/link.hpp"

namespace ferry {
namespace {

double scale_of(Results const& runs) {
  return std::exp(mean_log_cost(runs).value_or(0) - mean_log_cost({runs[0]}).value_or(0));
}

/// Nothing where neither side has anything to say.
std::optional<Row> judge(Match const& match, double threshold, std::size_t rows, double own_shift) {
  auto const a = results_with(match.a, Status::ok);
  auto const b = results_with(match.b, Status::ok);
  auto const failed = results_with(match.b, Status::failed);
  Row row{a.empty() ? nullptr : a[0], b.empty() ? nullptr : b[0]};
  if (!a.empty()) row.scale_a = scale_of(a);
  if (!b.empty()) row.scale_b = scale_of(b);
  if (!failed.empty()) {
    row.b = failed[0];
    row.estimate.change = Change::failed;
  } else if (a.empty() && b.empty()) {
    return std::nullopt;
  } else if (b.empty()) {
    row.b = match.b.empty() ? nullptr : match.b[0];
    row.estimate.change = Change::missing;
  } else {
    row.estimate = a.empty() ? Estimate{Change::added} : estimate_change(a, b, threshold, rows, own_shift);
  }
  return row;
}

std::string checking_of(Result const& result) {
  if (result.imported) return {};
  return result.verified ? "verified" : "not verified";
}

void add_difference(Comparison& comparison, std::string const& what, std::string const& a, std::string const& b) {
  auto const known = [&](auto const& each) { return each.what == what && each.a == a && each.b == b; };
  if (a == b || a.empty() || b.empty() || std::ranges::any_of(comparison.differences, known)) return;
  comparison.differences.push_back({what, a, b});
}

void add_differences(Comparison& comparison, DeviceInfo const& a, DeviceInfo const& b) {
  auto const link = [](DeviceInfo const& device) {
    auto const speed = loaded_link(device);
    return speed ? describe(*speed) : "";
  };
  add_difference(comparison, "device", a.name, b.name);
  add_difference(comparison, "backend", a.backend, b.backend);
  add_difference(comparison, "driver", a.driver, b.driver);
  add_difference(comparison, "link", link(a), link(b));
}

void add_differences(Comparison& comparison, Context const& a, Context const& b) {
  auto const version = [](Context const& context) {
    if (!context.imported_from.empty()) return context.imported_from + " (imported)";
    return context.ferry_version.empty() ? "" : "Ferry " + context.ferry_version;
  };
  auto const cpus = [](Context const& context) { return context.cpus ? std::to_string(*context.cpus) : ""; };
  add_difference(comparison, "version", version(a), version(b));
  add_difference(comparison, "host", a.host, b.host);
  auto const checks = [](Context const& context) { return context.check_every ? "every sample" : "as usual"; };
  add_difference(comparison, "checks", checks(a), checks(b));
  add_difference(comparison, "CPUs", cpus(a), cpus(b));
}

void add_notes(Comparison& comparison) {
  auto const& a = comparison.a;
  auto const& b = comparison.b;
  auto& notes = comparison.notes;
  auto const any_row = [&](bool imported) {
    return std::ranges::any_of(comparison.rows, [&](Row const& row) {
      return row.estimate.ratio && (row.a->imported || row.b->imported) == imported;
    });
  };
  if (any_row(true)) notes.emplace_back("An imported figure has no interval, so it is judged by the threshold alone.");
  if (any_row(false) && a.runs.size() <= 2 && b.runs.size() <= 2) {
    notes.emplace_back(
        "So few runs do not show how much runs differ on these machines. The intervals are "
        "wider than the repetitions alone give, but may still be too narrow: for a "
        "verdict to act on, give each side a folder of five runs.");
  } else if (any_row(false) && (a.runs.size() == 1 || b.runs.size() == 1)) {
    notes.emplace_back(
        "One side is a single run. It is taken to vary as the other side's runs do, so the intervals are "
        "wider than several runs would give.");
  }
  auto const moved_alone = [](Row const& row) {
    auto const& [change, ratio, interval] = row.estimate;
    return (change == Change::slower || change == Change::faster) && interval && interval->low < 1 &&
           interval->high > 1;
  };
  if (std::ranges::any_of(comparison.rows, moved_alone)) {
    notes.emplace_back("A change whose interval includes 1 stands out from the other rows, which drift together.");
  }
  auto const held_back = [&](Row const& row) {
    auto const& [change, ratio, interval] = row.estimate;
    auto const limit = 1 + comparison.threshold;
    return change == Change::inconclusive && interval && (interval->low > limit || interval->high < 1 / limit);
  };
  if (std::ranges::any_of(comparison.rows, held_back)) {
    notes.emplace_back("Among many rows some stray by chance, so a change must clear a wider interval than is shown.");
  }
  for (auto const& run : b.runs) {
    auto const& trouble = run.context.trouble;
    if (run.complete && !trouble) continue;
    comparison.of_runs = std::max(comparison.of_runs, trouble ? Verdict::fail : Verdict::inconclusive);
    notes.push_back(trouble ? "B's run failed: " + trouble->message
                            : "B is incomplete: its run ended before all its cases had.");
  }
  notes.erase(std::unique(notes.begin(), notes.end()), notes.end());
}

}  // namespace

Comparison compare(Side const& a, Side const& b, CompareOptions const& options) {
  if (a.runs.empty() || b.runs.empty()) throw UsageError("each side of a comparison needs a run");
  auto const threshold = options.threshold;
  if (!(threshold >= 0 && threshold <= 1)) throw UsageError("a comparison's threshold must be from 0 to 1");
  Comparison comparison{.a = a, .b = b, .threshold = threshold};
  std::vector<std::pair<DevicePair, std::vector<Match>>> matched;
  std::size_t judged = 0;
  ResultsByDevice const of_a(a.runs);
  ResultsByDevice const of_b(b.runs);
  for (auto const devices : pair_devices(a, b)) {
    auto const results_a = devices.a != nullptr ? of_a.of(devices.a->id) : Results{};
    auto const results_b = devices.b != nullptr ? of_b.of(devices.b->id) : Results{};
    auto matches = match_results(results_a, results_b, options.defaults, comparison.notes);
    for (auto const& match : matches) judged += match.a.empty() || match.b.empty() ? 0U : 1U;
    matched.emplace_back(devices, std::move(matches));
    if (devices.a != nullptr && devices.b != nullptr) add_differences(comparison, *devices.a, *devices.b);
  }
  for (auto const& [devices, matches] : matched) {
    auto const own_shifts = shifts_beyond_drift(matches, a.runs.size(), b.runs.size(), judged);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      auto row = judge(matches[i], threshold, judged, own_shifts[i]);
      if (!row) continue;
      row->device_a = devices.a != nullptr ? devices.a->id : "";
      row->device_b = devices.b != nullptr ? devices.b->id : "";
      comparison.rows.push_back(*row);
      if (row->estimate.ratio) add_difference(comparison, "data", checking_of(*row->a), checking_of(*row->b));
    }
  }
  add_differences(comparison, a.runs.front().context, b.runs.front().context);
  add_notes(comparison);
  return comparison;
}

}  // namespace ferry
