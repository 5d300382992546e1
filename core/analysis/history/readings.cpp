#include "analysis/history/readings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/markers.hpp"
#include "results/query.hpp"

namespace ferry::trend {
namespace {

using Unit = Timeline::Unit;

struct Value {
  double number = 0;
  Unit unit = Unit::gb_per_s;
  std::string lane{};
};

/// A rate where there is one, since the work in a sample may differ from run to run.
std::vector<Value> values_of(Result const& result) {
  auto const operations = result.gop_per_s();
  if (operations && (!result.bytes || is_kind(result, CaseKind::mixed))) return {{*operations, Unit::gop_per_s}};
  if (auto const rate = result.gb_per_s()) return {{*rate, Unit::gb_per_s}};
  if (result.time) return {{result.time->p50.count(), Unit::nanoseconds}};
  std::vector<Value> lanes;
  lanes.reserve(result.parts.size());
  for (auto const& part : result.parts) lanes.push_back({part.gb_per_s, Unit::gb_per_s, part.name});
  return lanes;
}

bool is_usable(Value const& value) { return value.number > 0 && std::isfinite(value.number); }

Result as_failure(Result const& result, std::string const& reason) {
  return {result.name, result.device, result.peer, result.axes, result.clock, Status::failed, reason};
}

}  // namespace

std::size_t Subjects::number_of(Result const& result, Unit unit, std::string const& lane) {
  auto axes = unusual_axes(result.axes, defaults_[result.name]);
  Key key{result.name, std::move(axes), result.peer, lane, result.clock, unit, result.imported};
  auto const [place, is_new] = numbers_.try_emplace(std::move(key), subjects_.size());
  if (is_new) {
    subjects_.push_back({.name = result.name,
                         .peer = result.peer,
                         .lane = lane,
                         .axes = result.axes,
                         .clock = result.clock,
                         .unit = unit});
  }
  return place->second;
}

Readings readings_of(Report const& report, Subjects& subjects) {
  std::map<std::string_view, std::size_t> devices;
  for (std::size_t i = 0; i < report.devices.size(); ++i) devices.try_emplace(report.devices[i].id, i);

  Readings readings;
  auto const add = [&](Result const& result, std::size_t device, bool spare) {
    for (auto const& value : values_of(result)) {
      Timeline::Point const point{.device = device,
                                  .value = value.number,
                                  .time = result.time ? result.time->p50 : Nanoseconds{},
                                  .by_markers = is_by_markers(result, report.devices[device]),
                                  .verified = result.verified};
      if (is_usable(value)) {
        readings.figures.push_back({subjects.number_of(result, value.unit, value.lane), point, spare});
      } else if (!spare) {
        readings.failures.push_back(as_failure(result, "its figure is zero"));
      }
    }
  };
  for (auto const& result : report.results) {
    if (result.status == Status::failed) readings.failures.push_back(as_failure(result, result.reason));
    if (result.status != Status::ok) continue;
    auto const device = devices.find(result.device);
    if (device == devices.end()) {
      readings.failures.push_back(as_failure(result, "its device is not among those of the run"));
      continue;
    }
    add(result, device->second, false);
    if (result.clock == Clock::host) continue;
    if (auto const on_host = on_host_clock(result)) add(*on_host, device->second, true);
  }
  for (auto const& burn_in : report.burn_ins) {
    if (burn_in.failure.empty()) continue;
    readings.failures.push_back(as_failure({.name = "burn-in", .device = burn_in.device}, burn_in.failure));
  }
  return readings;
}

}  // namespace ferry::trend
