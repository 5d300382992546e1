#include <algorithm>

#include <fmt/format.h>

#include <ferry/cost.hpp>
#include <ferry/run.hpp>

#include "base/quantity.hpp"
#include "measure/runner/contents.hpp"
#include "measure/runner/payload.hpp"
#include "results/names.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

using namespace std::chrono_literals;

/// Memory that is filled once, because a runner's fresh payload for each repetition would take longer than the copies.
class Ends {
 public:
  Ends(std::shared_ptr<Device> device, std::uint64_t size, MemoryKind kind) : device_(std::move(device)) {
    if (!device_) throw UsageError("there is no device to measure");
    if (kind == MemoryKind::device) throw UsageError("an upload or download needs a kind of host memory");
    remote_ = device_->allocate(MemoryKind::device, size);
    host_ = device_->allocate(kind, size);
    Heartbeat heartbeat;
    Resources resources{heartbeat};
    write_pattern(resources, *device_, host_.view(), std::bind_front(generate_payload, 1));
  }

  /// The upload and then the download of each size.
  [[nodiscard]] std::vector<Result> measure(std::string const& sizes, Seconds each) const {
    Group group;
    for (auto const direction : {Direction::upload, Direction::download}) {
      group.cases.push_back(
          {.name = case_name({CaseKind::host_copy, direction}),
           .run = std::bind_front(&Ends::copy, this, direction),
           .axes = {Axis::bytes("size", sizes), Axis::host_memory(std::string(to_string(host_.view().kind)))},
           .family = "copy"});
    }
    auto results = run(group, device_, {}, {.max_time = each, .check = Check::none});
    for (auto const& result : results) {
      if (result.status == Status::skipped) throw Unsupported(result.reason);
      if (result.status == Status::failed) throw Error(result.reason);
    }
    return results;
  }

 private:
  void copy(Direction direction, Trial& trial) const {
    auto source = host_.view().slice(0, trial.number("size"));
    auto target = remote_.view().slice(0, source.size);
    if (direction == Direction::download) std::swap(source, target);
    trial.measure({.bytes = source.size}, [&](Queue& queue) { queue.copy(source, target); });
  }

  std::shared_ptr<Device> device_;
  Buffer remote_;
  Buffer host_;
};

bool is_plain_copy(Result const& result) {
  auto const copy = as_host_copy(result);
  return copy && copy->aligned && copy->method == Method::driver && result.time && result.bytes &&
         axis_or<std::uint64_t>(result, "depth", 1) == 1 && find_axis(result.axes, "numa") == nullptr &&
         (result.clock == Clock::host || result.imported);
}

/// Throws UsageError if the selector leaves several.
Results of_one_device(Results const& results, Report const& report, std::string const& selector) {
  std::vector<std::string> ids;
  for (auto const& own : group_by(results, [](Result const& result) { return result.device; }))
    ids.push_back(own[0]->device);
  auto const chosen = choose_one_device(report, ids, selector);
  return filter(results, [&](Result const& result) { return result.device == chosen; });
}

}  // namespace

CopyTimes measure_copy(std::shared_ptr<Device> const& device, std::uint64_t bytes, MemoryKind kind) {
  if (bytes == 0) throw UsageError("a copy of no bytes has no time to measure");
  auto const results = Ends(device, bytes, kind).measure(std::to_string(bytes), 10ms);
  auto const time_of = [](Result const& result) {
    auto const times = result.time.value_or(Times{});
    return CopyTime{times.p50, {times.p25, times.p75}};
  };
  return {time_of(results.at(0)), time_of(results.at(1))};
}

CostModel CostModel::calibrate(std::shared_ptr<Device> const& device) {
  Report report;
  auto const add = [&](std::vector<Result> const& results) {
    report.results.insert(report.results.end(), results.begin(), results.end());
  };
  // Drivers change their way of copying at some small sizes, so those lie close together.
  Ends const pinned(device, 64 * MiB, MemoryKind::pinned);
  add(pinned.measure("1,1KiB..128KiB:x1.42,256KiB..4MiB", 2ms));
  add(pinned.measure("16MiB,64MiB", 15ms));
  add(Ends(device, 32 * MiB, MemoryKind::pageable).measure("1,4KiB..2MiB,8MiB,32MiB", 2ms));
  for (auto const kind : {MemoryKind::registered, MemoryKind::write_combined}) {
    try {
      add(Ends(device, 16 * MiB, kind).measure("1,4KiB..16MiB:x4", 2ms));
    } catch (Unsupported const&) {
      // `predict` says so, to whoever asks for this kind.
    }
  }
  return from(report);
}

CostModel CostModel::from(Report const& report, std::string const& device) {
  CostModel model;
  for (auto const* result : of_one_device(filter(results_with(report, Status::ok), is_plain_copy), report, device)) {
    auto const copy = as_host_copy(*result).value();
    model.curves_[{copy.direction, copy.memory}][result->bytes.value()] = result->time.value().p50;
  }
  std::erase_if(model.curves_, [](auto const& curve) { return curve.second.size() < 2; });
  if (model.curves_.empty()) {
    throw UsageError(
        fmt::format("a cost model needs aligned copies of two sizes or more{}, as `ferry run` measures them",
                    device.empty() ? "" : " on " + device));
  }
  return model;
}

Nanoseconds CostModel::predict(Direction direction, std::uint64_t bytes, MemoryKind kind) const {
  auto const found = curves_.find({direction, kind});
  if (found == curves_.end()) {
    throw Unsupported(fmt::format("the model has no {} of {} memory", name_of(direction), to_string(kind)));
  }
  auto const& curve = found->second;
  if (bytes == 0) return {};
  if (bytes <= curve.begin()->first) return curve.begin()->second;
  // Beyond the curve, the line through its two ends has the fixed cost and the rate with the least noise.
  auto const inside = curve.lower_bound(bytes);
  auto const above = inside == curve.end() ? std::prev(inside) : inside;
  auto const below = inside == curve.end() ? curve.begin() : std::prev(inside);
  auto const along = static_cast<double>(bytes - below->first) / static_cast<double>(above->first - below->first);
  auto const time = below->second + (above->second - below->second) * along;
  return inside == curve.end() ? std::max(time, above->second) : time;
}

}  // namespace ferry
