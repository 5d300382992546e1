#include <algorithm>
#include <set>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <ferry/history.hpp>

#include "analysis/history/limits.hpp"
#include "analysis/history/order.hpp"
#include "analysis/history/readings.hpp"
#include "analysis/history/shifts.hpp"
#include "analysis/history/tracks.hpp"
#include "base/strings.hpp"
#include "results/dates.hpp"
#include "results/merge.hpp"

namespace ferry {
namespace trend {

struct Record {
  History::Run run{};
  std::optional<Moment> date{};
  std::vector<Reading> readings{};
};

namespace {

using Records = std::vector<Record const*>;

/// Removes those records, and says so. `why` follows their number.
template <typename Predicate>
void leave_out(Records& records, Predicate is_one, std::string_view why, std::vector<std::string>& notes) {
  Records kept;
  Records others;
  for (auto const* record : records) (is_one(*record) ? others : kept).push_back(record);
  if (others.empty()) return;
  notes.push_back(
      fmt::format("Left out: {} {}, the first in '{}'.", counted(others.size(), "run"), why, others[0]->run.file));
  records = std::move(kept);
}

/// The same for a run and its copy, as in a backup or the doctor's verdict.
std::size_t fingerprint_of(Record const& record) {
  auto const& report = record.run.report;
  std::size_t hash = 0;
  boost::hash_combine(hash, report.context.date + report.context.host);
  boost::hash_combine(hash, report.context.labels);
  for (auto const& device : report.devices) boost::hash_combine(hash, device.id + device.uuid);
  for (auto const& failure : report.results) boost::hash_combine(hash, failure.name + failure.reason);
  for (auto const& reading : record.readings) {
    boost::hash_combine(hash, reading.subject);
    boost::hash_combine(hash, static_cast<float>(reading.point.value));
  }
  return hash;
}

Records in_order(std::vector<Record> const& all, std::vector<std::string>& notes) {
  Records records;
  records.reserve(all.size());
  for (auto const& record : all) records.push_back(&record);
  std::ranges::stable_sort(records, [](Record const* first, Record const* second) {
    return first->date != second->date ? first->date < second->date : name_precedes(first->run.file, second->run.file);
  });
  if (records.empty()) return records;
  if (!records.back()->date) {
    notes.emplace_back("No run has a date, so they are in the order of their files' names.");
    return records;
  }

  auto const is_undated = [](Record const& record) { return !record.date; };
  leave_out(records, is_undated, "without a date such as 2026-01-31T12:00:00Z", notes);
  std::set<std::size_t> seen;
  auto const is_copy = [&](Record const& record) { return !seen.insert(fingerprint_of(record)).second; };
  leave_out(records, is_copy, "with the very date and figures of another", notes);
  return records;
}

std::vector<Timeline> timelines_of(Records const& records, Tracks const& tracks, Subjects const& subjects) {
  struct Series {
    std::vector<Timeline::Point> points{};
    bool only_spares = true;
  };
  std::map<std::pair<std::size_t, std::size_t>, Series> by_track_and_subject;
  for (std::size_t run = 0; run < records.size(); ++run) {
    for (auto const& reading : records[run]->readings) {
      auto& series = by_track_and_subject[{tracks.by_run[run][reading.point.device], reading.subject}];
      series.points.emplace_back(reading.point).run = run;
      series.only_spares &= reading.spare;
    }
  }

  std::vector<Timeline> timelines;
  for (auto& [key, series] : by_track_and_subject) {
    if (series.only_spares) continue;
    auto const& track = tracks.all[key.first];
    auto& timeline = timelines.emplace_back(subjects.at(key.second));
    timeline.host = track.host;
    timeline.device = track.uuid.empty() ? track.device->id : track.uuid + '/' + track.device->id;
    timeline.device_name = track.device->name;
    timeline.ended = series.points.back().run != track.last_run_of_host;
    timeline.points = std::move(series.points);
  }
  return timelines;
}

}  // namespace
}  // namespace trend

struct HistoryBuilder::State {
  double threshold;
  trend::Subjects subjects;
  std::vector<trend::Record> records{};
};

HistoryBuilder::HistoryBuilder(HistoryOptions options)
    : state_(std::make_unique<State>(State{options.threshold, trend::Subjects(std::move(options.defaults))})) {
  if (!(state_->threshold >= 0 && state_->threshold <= 1))
    throw UsageError("a history's threshold must be from 0 to 1");
}

HistoryBuilder::~HistoryBuilder() = default;

void HistoryBuilder::add(Report const& report, std::string const& file) {
  auto const add_run = [&](Report const& run) {
    auto [figures, failures] = trend::readings_of(run, state_->subjects);
    figures.shrink_to_fit();
    Report outline{run.complete, run.context, run.devices, std::move(failures)};
    state_->records.push_back({{file, std::move(outline)}, parse_date(run.context.date), std::move(figures)});
  };
  if (report.merged.empty()) return add_run(report);
  auto runs = unmerge(report);
  // Only the merge tells apart logs that name no host.
  for (std::size_t i = 0; i < report.merged.size(); ++i) {
    if (auto& host = runs[i].report.context.host; host.empty()) host = report.merged[i].given_host;
  }
  for (auto const& run : runs) add_run(run.report);
}

History HistoryBuilder::build() const {
  History history{.threshold = state_->threshold};
  auto const records = trend::in_order(state_->records, history.notes);
  history.runs.reserve(records.size());
  for (auto const* record : records) history.runs.push_back(record->run);

  auto const tracks = trend::tracks_of(history.runs);
  if (tracks.passing_hosts != 0) {
    history.notes.push_back(fmt::format(
        "{} hosts have only a run or two each, as CI's jobs do, and are taken for one machine.", tracks.passing_hosts));
  }
  history.timelines = trend::timelines_of(records, tracks, state_->subjects);
  trend::find_shifts(history);
  trend::note_limits(history);
  return history;
}

History history_of(std::vector<std::pair<std::string, Report>> const& runs, HistoryOptions const& options) {
  HistoryBuilder builder(options);
  for (auto const& [file, report] : runs) builder.add(report, file);
  return builder.build();
}

}  // namespace ferry
