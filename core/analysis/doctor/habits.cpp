// What a program can do better on a machine that is healthy.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/thresholds.hpp"
#include "base/quantity.hpp"
#include "results/statistics.hpp"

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

std::string won_back(Results const& results, HostCopy kind) {
  kind.method = Method::tuned;
  auto const* const tuned = largest(results, kind);
  return tuned != nullptr && !tuned->metrics.contains("plain_call")
             ? fmt::format(" (ferry::Transfer: {})", format_figure(rate_of(tuned)))
             : "";
}

void check_pageable(Results const& results, Findings& findings) {
  std::string message;
  for (auto const direction : {Direction::upload, Direction::download}) {
    HostCopy const kind{direction, true, MemoryKind::pageable, Method::driver};
    auto const* const pageable = largest(results, kind);
    auto const* const pinned = best_large_copy(results, direction);
    if (pageable == nullptr || pinned == nullptr || rate_of(pageable) > 0.8 * rate_of(pinned)) continue;
    message += fmt::format("{} {}s at {} GB/s, {} of pinned{}", message.empty() ? "Pageable memory" : ", and",
                           name_of(direction), format_figure(rate_of(pageable)),
                           format_percent(rate_of(pageable) / rate_of(pinned)), won_back(results, kind));
  }
  if (!message.empty())
    findings.push_back({FindingCode::pageable, Severity::info, message + ".",
                        "Allocate pinned memory, or copy with ferry::Transfer."});
}

void check_misaligned(Results const& results, Findings& findings) {
  for (auto const direction : {Direction::upload, Direction::download}) {
    HostCopy const kind{direction, false, MemoryKind::pinned, Method::driver};
    auto const* const off = largest(results, kind);
    auto const aligned = curve(results, {direction, true, MemoryKind::pinned, Method::driver});
    if (off == nullptr || !aligned.contains(off->bytes.value_or(0))) continue;
    auto const* const on = aligned.at(off->bytes.value_or(0));
    auto const lost = 1 - rate_of(off) / rate_of(on);
    if (lost < threshold::misaligned || time_ratio(*on, *off).interval.value_or(Interval<double>{2, 2}).low <= 1)
      continue;
    findings.push_back({FindingCode::misaligned, Severity::info,
                        fmt::format("A pinned {} at offset {} reaches {} GB/s, {} less than aligned{}.",
                                    name_of(direction), axis_or<std::uint64_t>(*off, "offset", 4),
                                    format_figure(rate_of(off)), format_percent(lost), won_back(results, kind)),
                        "Align host memory to 64 bytes."});
  }
}

void check_small(Results const& results, Findings& findings) {
  auto const points = curve(results, {Direction::upload, true, MemoryKind::pinned, Method::driver});
  if (points.size() < 4 || !is_large(*points.rbegin()->second)) return;
  double peak = 0;
  for (auto const& point : points) peak = std::max(peak, rate_of(point.second));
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
  findings.push_back({FindingCode::small_transfer, Severity::info, message,
                      "Merge small copies, or hand ferry::Transfer the list of them."});
}

}  // namespace

void habits(Results const& results, Findings& findings) {
  check_pageable(results, findings);
  check_misaligned(results, findings);
  check_small(results, findings);
}

bool is_habit(Finding const& finding) {
  return finding.code == FindingCode::pageable || finding.code == FindingCode::misaligned ||
         finding.code == FindingCode::small_transfer;
}

}  // namespace ferry::check
