#include "copy_pricer.hpp"

#include <fmt/format.h>

#include <ferry/backends.hpp>
#include <ferry/run.hpp>

#include "results/case_table.hpp"
#include "transfer/tuning.hpp"

namespace ferry::suites {
namespace {

Selection selection_for(PriceQuery const& query) {
  constexpr int queued_depth = 64;
  Selection selection{{"device:copy"}, {{"size", std::to_string(query.size)}}};
  if (query.offset != 0) selection.axes["offset"] = std::to_string(query.offset);
  if (query.manner == CopyManner::queued) selection.axes["depth"] = std::to_string(queued_depth);
  if (query.manner == CopyManner::tuned) selection.axes["method"] = name_of(Method::tuned);
  if (query.direction != CopyDirection::device) {
    selection.cases = {fmt::format("{}:{}", name_of(query.direction), query.offset == 0 ? "aligned" : "misaligned")};
    selection.axes["memory"] = name_of(query.memory);
  }
  return selection;
}

}  // namespace

bool CopyPricer::can_measure(PriceQuery const& query) {
  return query.direction != CopyDirection::peer && query.memory != CopyMemory::managed &&
         query.memory != CopyMemory::mapped;
}

Nanoseconds CopyPricer::measure(PriceQuery query) {
  auto const device = device_like(query.device);
  // Two measurements of one and the same copy would differ by their noise, which could pass for a gain.
  if (query.manner == CopyManner::tuned && tuning_for(*device, {}).staged_from == Tuning::never)
    query.manner = CopyManner::plain;
  if (query.memory == CopyMemory::pinned && device->info().kind == DeviceKind::cpu) query.memory = CopyMemory::pageable;
  if (auto const known = times_.find(query); known != times_.end()) return known->second;

  Sampling const sampling{.clock = Clock::host, .max_time = std::chrono::milliseconds(10), .check = Check::none};
  auto const result = run(cases_, device, selection_for(query), sampling).at(0);
  if (!result.time) throw Error(result.reason);
  return times_[query] = result.time->p50;
}

std::shared_ptr<Device> CopyPricer::device_like(TracedDevice const& traced) {
  auto const [found, is_new] = devices_.try_emplace(traced.backend);
  for (auto const& backend : backends()) {
    if (is_new && backend.name == traced.backend) found->second = backend.discover().devices;
  }
  // Ferry puts an AMD board's name before the driver's.
  auto const after_board = fmt::format("({})", traced.name.substr(0, traced.name.find(':')));
  for (auto const& device : found->second) {
    if (device->info().name == traced.name || device->info().name.ends_with(after_board)) return device;
  }
  throw NoDevice(fmt::format("Ferry can't open the device '{}'", traced.name));
}

}  // namespace ferry::suites
