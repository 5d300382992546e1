// What a program can do better on a machine that is healthy.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "base/quantity.hpp"

namespace ferry::check {
namespace {

/// Rates by size of one kind of copy.
std::map<std::uint64_t, Result const*> curve(Results const& results, HostCopy const& kind) {
  std::map<std::uint64_t, Result const*> points;
  for (auto const* result : results) {
    if (as_host_copy(*result) == kind && result->bytes && result->gb_per_s() &&
        find_axis(result->axes, "numa") == nullptr) {
      points.emplace(*result->bytes, result);
    }
  }
  return points;
}

Result const* largest(Results const& results, HostCopy const& kind) {
  auto const points = curve(results, kind);
  return points.empty() || !is_large(*points.rbegin()->second) ? nullptr : points.rbegin()->second;
}

void check_numa(DeviceInfo const& device, Results const& results, Assessment& assessment) {
  std::optional<Finding> worst;
  for (auto const direction : {Direction::upload, Direction::download}) {
    std::map<double, std::uint64_t> nodes;  // by rate
    auto const node_of = [&](Result const& result) { return numa_node_of(result, device); };
    for (auto const& on_node : group_by(large_copies(results, direction), node_of)) {
      if (auto const node = node_of(*on_node[0])) nodes[rate_of(fastest(on_node))] = *node;
    }
    if (nodes.size() < 2) continue;
    auto const [slow, far] = *nodes.begin();
    auto const [fast, near] = *nodes.rbegin();
    auto const lost = 1 - slow / fast;
    if (lost <= (worst ? worst->cost : threshold::far_numa)) continue;
    worst = {
        .code = FindingCode::far_numa,
        .severity = Severity::info,
        .message =
            fmt::format("Memory on NUMA node {} {}s at {} GB/s, {} slower than node {} at {}.", far, name_of(direction),
                        format_figure(slow), format_percent(lost), near, format_figure(fast)),
        .advice = fmt::format("Start programs for this device with numactl --cpunodebind={0} --membind={0}.", near),
        .cost = lost};
  }
  if (worst) assessment.advise(*worst);
}

void check_pageable(Results const& results, Assessment& assessment) {
  std::string message;
  for (auto const direction : {Direction::upload, Direction::download}) {
    HostCopy const kind{direction, true, MemoryKind::pageable, Method::driver};
    auto const* const pageable = largest(results, kind);
    auto const* const pinned = best_large_copy(results, direction);
    if (pageable == nullptr || pinned == nullptr || rate_of(pageable) > threshold::pageable * rate_of(pinned)) continue;
    message += fmt::format("{} {}s at {} GB/s, {} of pinned{}", message.empty() ? "Pageable memory" : ", and",
                           name_of(direction), format_figure(rate_of(pageable)),
                           format_percent(rate_of(pageable) / rate_of(pinned)), won_back(results, kind));
  }
  if (!message.empty())
    assessment.advise({FindingCode::pageable, Severity::info, message + ".",
                       "Allocate pinned memory, or copy with ferry::Transfer."});
}

void check_small(Results const& results, Assessment& assessment) {
  auto points = curve(results, {Direction::upload, true, MemoryKind::pinned, Method::driver});
  if (points.size() < 4 || !is_large(*points.rbegin()->second)) return;
  // A size that is slower than a smaller one was disturbed, and says nothing of the cost of a call.
  double peak = 0;
  for (auto point = points.begin(); point != points.end();) {
    bool const dips = rate_of(point->second) < peak;
    peak = std::max(peak, rate_of(point->second));
    point = dips ? points.erase(point) : std::next(point);
  }
  auto const* const smallest = points.begin()->second;
  if (rate_of(smallest) >= peak / 2) return;

  auto const size_for = [&](double share) {
    auto const above =
        std::ranges::find_if(points, [&](auto const& point) { return rate_of(point.second) >= share * peak; });
    auto const below = std::prev(above);
    auto const along = (share * peak - rate_of(below->second)) / (rate_of(above->second) - rate_of(below->second));
    auto const size = std::lerp(std::log2(below->first), std::log2(above->first), along);
    return format_rough_size(std::uint64_t{1} << std::lround(std::min(size, 62.0)));
  };
  auto message = fmt::format("An upload of {} takes {}. Uploads reach half their peak from about {}, and 90% from {}.",
                             format_size(points.begin()->first), format_time(smallest->time.value_or(Times{}).p50),
                             size_for(0.5), size_for(0.9));
  auto const batches = filter(results, [](Result const& each) {
    return meaning_of(each.name) == CaseMeaning{CaseKind::batch, Direction::upload} && each.gb_per_s();
  });
  for (auto const& same : group_by(batches, [](Result const& each) { return without(each.axes, "method"); })) {
    if (same.size() != 2 || method_of(*same[1]) != Method::tuned) continue;
    message += fmt::format(" ferry::Transfer moves a batch of small pieces {} times as fast as a loop.",
                           format_figure(rate_of(same[1]) / rate_of(same[0])));
    break;
  }
  assessment.advise({FindingCode::small_transfer, Severity::info, message,
                     "Merge small copies, or hand ferry::Transfer the list of them."});
}

}  // namespace

std::string won_back(Results const& results, HostCopy kind) {
  kind.method = Method::tuned;
  auto const* const tuned = largest(results, kind);
  return tuned != nullptr && !tuned->metrics.contains("plain_call")
             ? fmt::format(" (ferry::Transfer: {})", format_figure(rate_of(tuned)))
             : "";
}

void habits(Evidence const& evidence, Assessment& assessment) {
  check_numa(evidence.device, evidence.measured, assessment);
  check_pageable(evidence.measured, assessment);
  check_small(evidence.measured, assessment);
}

bool is_habit(Finding const& finding) {
  using enum FindingCode;
  bool const of_programs = finding.code == pageable || finding.code == misaligned || finding.code == small_transfer;
  return of_programs && finding.severity == Severity::info;
}

}  // namespace ferry::check
