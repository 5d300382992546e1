// A history for programs to read.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/names.hpp"
#include "report/data/csv.hpp"
#include "report/data/json.hpp"
#include "report/history/history.hpp"
#include "results/describe.hpp"

namespace ferry {

template <>
inline constexpr auto names<Timeline::Shift::Kind> = spell<Timeline::Shift::Kind>({{Timeline::Shift::Kind::clock,
                                                                                    "ferry-clock"}});
template <>
inline constexpr auto names<Timeline::Unit> = spell<Timeline::Unit>({{Timeline::Unit::gb_per_s, "GB/s"},
                                                                     {Timeline::Unit::gop_per_s, "GOP/s"},
                                                                     {Timeline::Unit::nanoseconds, "ns"}});

namespace {

/// What tells the figure from others.
Json identity_of(Timeline const& timeline) {
  Json json{{"case", timeline.name}, {"axes", to_json(timeline.axes)}, {"device", timeline.device}};
  if (!timeline.device_name.empty()) json["device_name"] = timeline.device_name;
  if (!timeline.host.empty()) json["host"] = timeline.host;
  if (!timeline.peer.empty()) json["peer"] = timeline.peer;
  if (!timeline.lane.empty()) json["lane"] = timeline.lane;
  json["clock"] = to_string(timeline.clock);
  json["unit"] = name_of(timeline.unit);
  return json;
}

Json json_of_event(History const& history, HistoryEvent const& event) {
  auto const& shift = *event.shift;
  auto const& run = history.runs[event.run()];
  auto json = identity_of(*event.timeline);
  json["kind"] = name_of(shift.kind);
  json["file"] = run.file;
  if (shift.kind == Timeline::Shift::Kind::drift) json["last_file"] = history.runs[event.last_run()].file;
  if (!run.report.context.date.empty()) json["date"] = run.report.context.date;
  json["labels"] = run.report.context.labels;
  json["ratio"] = shift.ratio;
  json["before"] = shift.before;
  json["after"] = shift.after;
  json["differences"] = Json::array();
  for (auto const& [what, before, after] : shift.differences) {
    json["differences"].push_back({{"what", what}, {"before", before}, {"after", after}});
  }
  return json;
}

Json json_of_timeline(Timeline const& timeline) {
  auto json = identity_of(timeline);
  json["runs"] = timeline.points.size();
  json["latest"] = timeline.points.back().value;
  if (timeline.detectable) json["detectable"] = *timeline.detectable;
  if (timeline.ended) json["ended"] = true;
  return json;
}

Json json_of_failures(History const& history) {
  auto list = Json::array();
  for (auto const& run : history.runs) {
    for (auto const& result : run.report.results) {
      list.push_back({{"case", result.name},
                      {"axes", to_json(result.axes)},
                      {"device", result.device},
                      {"file", run.file},
                      {"reason", result.reason}});
      if (!run.report.context.host.empty()) list.back()["host"] = run.report.context.host;
    }
  }
  return list;
}

}  // namespace

std::string render_json(History const& history) {
  Json json{{"format", "ferry-history"},      {"format_version", 1},     {"runs", history.runs.size()},
            {"threshold", history.threshold}, {"notes", history.notes},  {"changes", Json::array()},
            {"unconfirmed", Json::array()},   {"drifts", Json::array()}, {"failures", json_of_failures(history)},
            {"figures", Json::array()}};
  for (auto const& event : events_of(history)) {
    auto const* const other_list = event.shift->kind == Timeline::Shift::Kind::drift ? "drifts" : "unconfirmed";
    json[event.is_step() ? "changes" : other_list].push_back(json_of_event(history, event));
  }
  for (auto const& timeline : history.timelines) json["figures"].push_back(json_of_timeline(timeline));
  return dump(json, 2) + '\n';
}

std::string render_csv(History const& history) {
  auto text = csv_line(
      {"kind", "file", "date", "labels", "host", "device", "case", "setting", "ratio", "before", "after", "unit"});
  for (auto const& event : events_of(history)) {
    auto const& [timeline, shift] = event;
    auto const& run = history.runs[event.run()];
    text += csv_line({std::string(name_of(shift->kind)), run.file, run.report.context.date,
                      describe_labels(run.report.context), timeline->host, timeline->device, timeline->name,
                      setting_of(*timeline), fmt::to_string(shift->ratio), fmt::to_string(shift->before),
                      fmt::to_string(shift->after), std::string(name_of(timeline->unit))});
  }
  for (auto const& [file, report] : history.runs) {
    for (auto const& result : report.results) {
      text += csv_line({"failure", file, report.context.date, describe_labels(report.context), report.context.host,
                        result.device, result.name, describe_axes(result.axes), "", "", "", ""});
    }
  }
  return text;
}

}  // namespace ferry
