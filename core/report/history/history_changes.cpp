#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/history/history.hpp"
#include "results/describe.hpp"

namespace ferry {
namespace {

using ShiftKind = Timeline::Shift::Kind;
using HistoryEvents = std::vector<HistoryEvent>;

constexpr std::size_t most_failures_listed = 20;
constexpr std::size_t most_hosts_listed = 8;

/// "runs/7.json (2026-01-31T02:00:00Z)".
std::string name_of_run(History::Run const& run) {
  auto const& date = run.report.context.date;
  return date.empty() ? run.file : fmt::format("{} ({})", run.file, date);
}

std::string word_for(Timeline::Shift const& shift) {
  if (shift.kind == ShiftKind::clock) return "Ferry's clock";
  return shift.ratio > 1 ? "slower" : "faster";
}

doc::Tone tone_of_shift(Timeline::Shift const& shift) {
  if (shift.kind == ShiftKind::clock) return doc::Tone::plain;
  if (shift.kind == ShiftKind::unconfirmed) return doc::Tone::warning;
  return shift.ratio > 1 ? doc::Tone::bad : doc::Tone::good;
}

doc::Table table_of_shifts(HistoryEvents const& events, RateUnit unit) {
  constexpr auto right = doc::Align::right;
  doc::Table table{
      {{"device"}, {"case"}, {"setting"}, {"before", right}, {"after", right}, {"time", right}, {"change"}}};
  for (auto const& [timeline, shift] : events) {
    table.tones[table.rows.size()] = tone_of_shift(*shift);
    table.rows.push_back({device_label(*timeline), timeline->name, setting_of(*timeline),
                          format_value(*timeline, shift->before, unit), format_value(*timeline, shift->after, unit),
                          "×" + format_figure(shift->ratio), word_for(*shift)});
  }
  return table;
}

doc::Paragraph what_differed(HistoryEvents const& events, std::string_view when) {
  std::vector<std::string> parts;
  std::set<std::string> said;
  for (auto const& event : events) {
    for (auto const& [what, before, after] : event.shift->differences) {
      auto const part = fmt::format("{} {} → {}", what, before, after);
      if (said.insert(part).second) parts.push_back(part);
    }
  }
  if (parts.empty()) return {fmt::format("Nothing that Ferry records differs {}.", when)};
  return {fmt::format("What differs {}: {}", when, fmt::join(parts, "; "))};
}

void add_runs_with_shifts(Document& document, History const& history, HistoryEvents const& events,
                          std::string const& lead, RateUnit unit) {
  std::map<std::size_t, HistoryEvents> by_run;
  for (auto const& event : events) by_run[event.run()].push_back(event);
  for (auto const& [place, own] : by_run) {
    auto const& run = history.runs[place];
    document.emplace_back(doc::Heading{lead + name_of_run(run)});
    if (auto const labels = describe_labels(run.report.context); !labels.empty()) {
      document.emplace_back(doc::Paragraph{"Labels: " + labels});
    }
    document.emplace_back(what_differed(own, "from the run before"));
    document.emplace_back(table_of_shifts(own, unit));
    if (std::ranges::any_of(own, [](HistoryEvent const& event) { return event.shift->kind == ShiftKind::clock; })) {
      document.emplace_back(
          doc::Paragraph{"Ferry's clock: older runs timed OpenCL between two markers, whose own cost is enough to "
                         "explain such a step."});
    }
  }
}

void add_drifts(Document& document, History const& history, HistoryEvents const& events, RateUnit unit) {
  std::map<std::pair<std::size_t, std::size_t>, HistoryEvents> by_span;
  for (auto const& event : events) by_span[{event.run(), event.last_run()}].push_back(event);
  for (auto const& [span, own] : by_span) {
    auto const title =
        fmt::format("Drifted from {} to {}", history.runs[span.first].file, history.runs[span.second].file);
    document += {doc::Heading{title}, what_differed(own, "between those runs"), table_of_shifts(own, unit)};
  }
}

/// " of n1, n2", " of 30 hosts", or nothing.
std::string of_hosts(std::set<std::string> const& hosts) {
  if (hosts.empty()) return {};
  if (hosts.size() > most_hosts_listed) return " of " + counted(hosts.size(), "host");
  return fmt::format(" of {}", fmt::join(hosts, ", "));
}

/// The latest first, each once. Returns how many runs have one.
std::size_t add_failures(Document& document, History const& history) {
  struct Failures {
    std::size_t runs = 0;
    std::size_t last_run = 0;
    Result const* last = nullptr;
    std::set<std::string> hosts{};
  };
  std::map<std::string, Failures> by_result;
  std::size_t runs = 0;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    auto const& report = history.runs[run].report;
    if (!report.results.empty()) ++runs;
    for (auto const& result : report.results) {
      auto& failures = by_result[describe(result)];
      ++failures.runs;
      failures.last_run = run;
      failures.last = &result;
      if (!report.context.host.empty()) failures.hosts.insert(report.context.host);
    }
  }
  if (runs == 0) return runs;

  std::vector<Failures> all;
  all.reserve(by_result.size());
  for (auto const& entry : by_result) all.push_back(entry.second);
  std::ranges::stable_sort(all, std::greater(), &Failures::last_run);
  document.emplace_back(doc::Heading{"Failed"});
  for (auto const& each : std::span(all).first(std::min(all.size(), most_failures_listed))) {
    auto const text =
        fmt::format("{} failed in {}{}, the latest {}: {}", describe(*each.last), counted(each.runs, "run"),
                    of_hosts(each.hosts), history.runs[each.last_run].file, each.last->reason);
    document.emplace_back(doc::Paragraph{text, doc::Tone::bad});
  }
  if (all.size() > most_failures_listed) {
    document.emplace_back(doc::Paragraph{fmt::format("--format json has {} more.", all.size() - most_failures_listed)});
  }
  return runs;
}

std::string heading_of(History const& history) {
  auto heading = "History of " + counted(history.runs.size(), "run");
  if (history.runs.size() < 2 || history.runs.front().report.context.date.empty()) return heading;
  auto const day = [](History::Run const& run) { return run.report.context.date.substr(0, 10); };
  auto const first = day(history.runs.front());
  auto const last = day(history.runs.back());
  return first == last ? fmt::format("{} on {}", heading, first) : fmt::format("{}, {} to {}", heading, first, last);
}

std::string tally_of(History const& history, HistoryEvents const& steps) {
  auto const is_judged = [](Timeline const& timeline) { return timeline.detectable.has_value(); };
  auto const judged = static_cast<std::uint64_t>(std::ranges::count_if(history.timelines, is_judged));
  if (judged == 0) return "No figure has enough runs to be judged.";
  auto const among = fmt::format("of more than {:g}% in {}", history.threshold * 100, counted(judged, "figure"));
  if (steps.empty()) return fmt::format("No step {}.", among);
  std::set<std::size_t> runs;
  for (auto const& step : steps) runs.insert(step.run());
  return fmt::format("{} {}, at {}.", counted(steps.size(), "step"), among, counted(runs.size(), "run"));
}

}  // namespace

Document list_changes(History const& history, RateUnit unit) {
  HistoryEvents steps;
  HistoryEvents unconfirmed;
  HistoryEvents drifts;
  for (auto const& event : events_of(history)) {
    if (event.is_step()) steps.push_back(event);
    if (event.shift->kind == ShiftKind::unconfirmed) unconfirmed.push_back(event);
    if (event.shift->kind == ShiftKind::drift) drifts.push_back(event);
  }
  Document details;
  add_runs_with_shifts(details, history, steps, "Changed at ", unit);
  add_runs_with_shifts(details, history, unconfirmed, "Not yet confirmed, since ", unit);
  add_drifts(details, history, drifts, unit);
  auto const failed_runs = add_failures(details, history);

  auto tally = tally_of(history, steps);
  if (!drifts.empty()) tally += fmt::format(" {}.", counted(drifts.size(), "slow drift"));
  if (!unconfirmed.empty()) {
    tally += fmt::format(" {} moved in the latest runs, which are too few to tell a step from an outlier.",
                         counted(unconfirmed.size(), "figure"));
  }
  if (failed_runs != 0) tally += fmt::format(" {} had failures.", counted(failed_runs, "run"));

  Document document{doc::Heading{heading_of(history)}, doc::Paragraph{tally}};
  for (auto const& note : history.notes) document.emplace_back(doc::Paragraph{note});
  return document += details;
}

}  // namespace ferry
