#include "report/comparison/comparison.hpp"

#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/comparison/comparison_chart.hpp"
#include "report/data/csv.hpp"
#include "report/data/json.hpp"
#include "report/drawing/wording.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

using doc::Align;
using doc::Tone;

constexpr std::size_t most_new_rows = 10;

Tone tone_of_row(Row const& row) {
  if (row.fails()) return Tone::bad;
  if (row.estimate.change == Change::faster) return Tone::good;
  auto const change = row.estimate.change;
  return change == Change::inconclusive || change == Change::missing || row.skipped_in_b() ? Tone::warning
                                                                                           : Tone::plain;
}

/// With enough decimals that rounding takes it neither onto 1 or the threshold, nor across them.
std::string format_ratio(double ratio, double threshold) {
  auto const reads_alike = [&](std::string const& text) {
    auto const shown = parse_decimal(text).value_or(ratio);
    auto const keeps_side = [&](double bound) { return (shown <=> bound) == (ratio <=> bound); };
    return keeps_side(1) && keeps_side(1 + threshold) && keeps_side(1 / (1 + threshold));
  };
  auto text = format_figure(ratio);
  for (int decimals = 3; decimals <= 6 && !reads_alike(text); ++decimals)
    text = fmt::format("{:.{}f}", ratio, decimals);
  return reads_alike(text) ? text : format_figure(ratio);
}

std::string format_interval(Interval<double> interval, double threshold) {
  return format_ratio(interval.low, threshold) + "–" + format_ratio(interval.high, threshold);
}

Clock clock_of(Row const& row) { return row.on_host_clock ? Clock::host : row.subject().clock; }

std::string figure_in(Row const& row, Result const* result, double scale, RateUnit unit) {
  if (result == nullptr) return {};
  if (row.on_host_clock) return headline(on_host_clock(*result).value_or(*result), unit, scale);
  auto const lane = std::ranges::find(result->parts, row.lane, &Part::name);
  if (row.lane.empty() || lane == result->parts.end()) return headline(*result, unit, scale);
  return headline({.stated_gb_per_s = lane->gb_per_s}, unit, scale);
}

doc::Table table_of(std::vector<Row const*> const& rows, RateUnit unit, double threshold, Purpose purpose) {
  doc::Table table{{{"case"},
                    {"setting"},
                    {"A", Align::right},
                    {"B", Align::right},
                    {"time B/A", Align::right},
                    {"interval"},
                    {"change"}}};
  for (auto const* row : rows) {
    auto const& [change, ratio, interval] = row->estimate;
    table.tones[table.rows.size()] =
        purpose == Purpose::contrast && !row->skipped_in_b() ? Tone::plain : tone_of_row(*row);
    table.rows.push_back({row->subject().name, setting_of(*row), figure_in(*row, row->a, row->scale_a, unit),
                          figure_in(*row, row->b, row->scale_b, unit), ratio ? format_ratio(*ratio, threshold) : "",
                          interval ? format_interval(*interval, threshold) : "", std::string(name_of(change))});
  }
  return table;
}

/// What each inconclusive row could have shown.
doc::Table table_of_limits(std::vector<Row const*> const& rows) {
  doc::Table table{{{"inconclusive"}, {"setting"}, {"could show", Align::right}, {"to see less"}}};
  for (auto const* row : rows) {
    if (row->estimate.change != Change::inconclusive || row->advice.empty()) continue;
    auto const slowdown = row->detectable ? '+' + format_percent(*row->detectable) : "nothing";
    table.rows.push_back({row->subject().name, setting_of(*row), slowdown, row->advice});
  }
  return table;
}

/// "A is runs: 5 runs on node1, 2026-12-25T10:00:00Z".
doc::Paragraph introduce(char letter, Side const& side) {
  if (side.runs.empty()) return {fmt::format("{} is {}", letter, input_name(side.name))};
  auto const& context = side.runs.front().context;
  std::set<std::string_view> hosts;
  for (auto const& run : side.runs) hosts.insert(run.context.host);
  auto const host = hosts.size() > 1 ? counted(hosts.size(), "host") : context.host;
  auto const labels = describe_labels(context);
  return {fmt::format("{} is {}: {}{}{}{}", letter, input_name(side.name), counted(side.runs.size(), "run"),
                      host.empty() ? "" : " on " + host, context.date.empty() ? "" : ", " + context.date,
                      labels.empty() ? "" : "; " + labels)};
}

/// "1 slower, 3 same, at a threshold of 5%".
std::string count_changes(Comparison const& comparison) {
  std::map<Change, std::size_t> counts;
  for (auto const& row : comparison.rows) ++counts[row.estimate.change];
  std::string text = counts.empty() ? "no rows " : "";
  for (auto const& [change, count] : counts) text += fmt::format("{} {}, ", count, name_of(change));
  return text + fmt::format("at a threshold of {:g}%", comparison.threshold * 100);
}

doc::Table table_of_differences(Comparison const& comparison) {
  doc::Table table{{{""}, {"A"}, {"B"}}};
  for (auto const& each : comparison.differences) table.rows.push_back({each.what, each.a, each.b});
  return table;
}

/// By a row's id, which in a fleet starts with the host.
std::map<std::string, std::string> device_names(Side const& side) {
  std::map<std::string, std::string> names;
  for (auto const& run : side.runs) {
    for (auto const& device : run.devices) {
      names.try_emplace(device.id, device.name);
      names.try_emplace(run.context.host + '/' + device.id, device.name);
    }
  }
  return names;
}

std::string name_in(std::map<std::string, std::string> const& names, std::string const& id) {
  auto const found = names.find(id);
  return found != names.end() ? std::string(trim(id + ' ' + found->second)) : "nothing";
}

}  // namespace

std::string setting_of(Row const& row) {
  auto const& subject = row.subject();
  auto text = describe_setting(subject.axes, subject.peer, row.lane, row.on_host_clock ? "host clock" : "");
  if (row.a != nullptr && row.b != nullptr && row.a->imported != row.b->imported && row.estimate.ratio) {
    auto const& import = row.a->imported ? *row.a : *row.b;
    if (import.bytes && import.bytes != subject.bytes) text += " (import: " + format_size(*import.bytes) + ")";
  }
  return text;
}

Purpose purpose_of(Comparison const& comparison) {
  bool const has_failure = std::ranges::any_of(
      comparison.rows, [](Row const& row) { return row.fails() && row.estimate.change != Change::slower; });
  bool const sound = !has_failure && comparison.of_runs == Verdict::pass && comparison.has_common_rows();
  return comparison.different_devices && sound && !comparison.took_turns() ? Purpose::contrast : Purpose::verdict;
}

std::string describe(Comparison const& comparison, Purpose purpose) {
  if (purpose == Purpose::contrast) return "B against A: " + count_changes(comparison);
  auto text = fmt::format("{}: {}", name_of(comparison.verdict()), count_changes(comparison));
  if (comparison.different_devices) text += ", on different devices";
  if (std::ranges::any_of(comparison.rows, [](Row const& row) { return row.machine_change.has_value(); }))
    text += "; the machine itself changed";
  if (comparison.of_runs == Verdict::fail) text += "; a run of B ended badly";
  if (comparison.of_runs == Verdict::inconclusive) text += "; a run of A ended badly";
  if (comparison.unselected != 0)
    text += fmt::format("; {} of A not selected", counted(comparison.unselected, "figure"));
  return text;
}

Document summarise(Comparison const& comparison, RateUnit unit, Purpose purpose) {
  Document document{doc::Heading{"Comparison"}, introduce('A', comparison.a), introduce('B', comparison.b)};
  std::map<std::pair<std::string, std::string>, std::vector<Row const*>> by_devices;
  for (auto const& row : comparison.rows) by_devices[{row.device_a, row.device_b}].push_back(&row);
  auto const of_a = device_names(comparison.a);
  auto const of_b = device_names(comparison.b);
  for (auto const& [devices, rows] : by_devices) {
    document.emplace_back(
        doc::Heading{fmt::format("A ({}) and B ({})", name_in(of_a, devices.first), name_in(of_b, devices.second))});
    // Against another tool's few figures, most of a survey is new, and would bury the rows that compare.
    auto shown = rows;
    auto const added = std::erase_if(shown, [](Row const* row) { return row->estimate.change == Change::added; });
    if (added <= most_new_rows) shown = rows;
    if (std::ranges::count_if(shown, [](Row const* row) { return row->estimate.ratio.has_value(); }) > 1) {
      document.emplace_back(chart_of(shown));
    }
    document.emplace_back(table_of(shown, unit, comparison.threshold, purpose));
    if (auto limits = table_of_limits(rows); !limits.rows.empty()) document.emplace_back(std::move(limits));
    if (added > most_new_rows) {
      document.emplace_back(doc::Paragraph{fmt::format("{} new rows are left out; --format csv has them.", added)});
    }
    std::set<std::string> said;
    for (auto const* row : rows) {
      if (row->b == nullptr || row->b->reason.empty() || !said.insert(row->b->reason).second) continue;
      document.emplace_back(
          doc::Paragraph{fmt::format("In B, {} {}: {}", describe(*row->b), to_string(row->b->status), row->b->reason),
                         tone_of_row(*row)});
    }
  }
  if (purpose == Purpose::verdict && !comparison.differences.empty()) {
    document += {doc::Heading{"What differed"}, table_of_differences(comparison)};
  }
  return document;
}

Document verdict_on(Comparison const& comparison, Purpose purpose) {
  Document document;
  if (purpose == Purpose::verdict) {
    document += {doc::Heading{"Verdict"}, doc::Paragraph{describe(comparison, purpose), tone_of(comparison.verdict())}};
  } else {
    document.emplace_back(doc::Heading{"Different devices"});
    if (!comparison.differences.empty()) document.emplace_back(table_of_differences(comparison));
    std::string const ending = comparison.verdict() == Verdict::fail ? ". A slower row gives exit code 1." : ".";
    document.emplace_back(doc::Paragraph{describe(comparison, purpose) + ending});
  }
  for (auto const& note : comparison.notes) document.emplace_back(doc::Paragraph{note});
  return document;
}

Json to_json(Comparison const& comparison) {
  Json json{{"verdict", name_of(comparison.verdict())},
            {"threshold", comparison.threshold},
            {"different_devices", comparison.different_devices},
            {"notes", comparison.notes},
            {"differences", Json::array()},
            {"rows", Json::array()}};
  if (comparison.unselected != 0) json["unselected"] = comparison.unselected;
  for (auto const& each : comparison.differences)
    json["differences"].push_back({{"what", each.what}, {"a", each.a}, {"b", each.b}});
  for (auto const& row : comparison.rows) {
    auto const& subject = row.subject();
    Json entry{{"case", subject.name}, {"axes", to_json(subject.axes)}, {"clock", to_string(clock_of(row))}};
    if (!subject.peer.empty()) entry["peer"] = subject.peer;
    if (!row.lane.empty()) entry["lane"] = row.lane;
    if (!row.device_a.empty()) entry["device_a"] = row.device_a;
    if (!row.device_b.empty()) entry["device_b"] = row.device_b;
    if (row.estimate.ratio) entry["ratio"] = *row.estimate.ratio;
    if (auto const& interval = row.estimate.interval)
      entry.update({{"ci_low", interval->low}, {"ci_high", interval->high}});
    entry["change"] = name_of(row.estimate.change);
    if (row.detectable) entry["detectable"] = *row.detectable;
    if (!row.advice.empty()) entry["advice"] = row.advice;
    if (row.machine_change) entry["machine_ratio"] = row.machine_change->ratio;
    if (row.runs_left_out != 0) entry["runs_left_out"] = row.runs_left_out;
    if (row.b != nullptr && !row.b->reason.empty()) entry["reason"] = row.b->reason;
    json["rows"].push_back(std::move(entry));
  }
  return json;
}

std::string render_csv(Comparison const& comparison) {
  auto text = csv_line({"case", "setting", "clock", "device_a", "device_b", "ratio", "ci_low", "ci_high", "change",
                        "detectable", "advice"});
  for (auto const& row : comparison.rows) {
    auto const& [change, ratio, interval] = row.estimate;
    text += csv_line({row.subject().name, setting_of(row), std::string(to_string(clock_of(row))), row.device_a,
                      row.device_b, ratio ? fmt::to_string(*ratio) : "", interval ? fmt::to_string(interval->low) : "",
                      interval ? fmt::to_string(interval->high) : "", std::string(name_of(change)),
                      row.detectable ? fmt::to_string(*row.detectable) : "", row.advice});
  }
  return text;
}

}  // namespace ferry
