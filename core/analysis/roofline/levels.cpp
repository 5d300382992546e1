#include "analysis/roofline/levels.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/format.h>

#include <ferry/roofline.hpp>

#include "analysis/roofline/plateaus.hpp"
#include "base/quantity.hpp"
#include "results/query.hpp"

namespace ferry {
namespace {

/// By working set.
using Sweep = std::map<std::uint64_t, Result const*>;

/// Every first-level cache holds this much.
constexpr std::uint64_t inside_first_level = 32 * KiB;

/// A read's cost is that of a byte.
double access_cost(Result const& result) {
  return result.time.value_or(Times{}).p50.count() / static_cast<double>(result.bytes.value_or(1));
}

Sweep sweep_of(Results const& results, CaseKind kind) {
  Sweep sweep;
  for (auto const* result : results) {
    auto const size = axis_or<std::uint64_t>(*result, "size", 0);
    bool const is_plain = axis_or<std::uint64_t>(*result, "stride", 1) == 1 &&
                          memory_of(*result).value_or(MemoryKind::device) == MemoryKind::device;
    if (is_kind(*result, kind) && is_plain && size != 0 && access_cost(*result) > 0) sweep.try_emplace(size, result);
  }
  return sweep;
}

std::vector<Plateau> plateaus_of(Sweep const& sweep) {
  std::vector<SweepPoint> curve;
  for (auto const& [size, result] : sweep) curve.push_back({size, access_cost(*result)});
  return find_plateaus(curve);
}

std::optional<Result> for_a_level(Result result) {
  // Here that is the purpose.
  drop_cache_warning(result);
  return result;
}

/// The one of middle cost.
std::optional<Result> typical_on(Sweep const& sweep, Plateau const& plateau) {
  Results inside;
  for (auto const& [size, result] : sweep) {
    if (size >= plateau.first && size <= plateau.last) inside.push_back(result);
  }
  if (inside.empty()) return std::nullopt;
  std::ranges::sort(inside, {}, [](Result const* result) { return access_cost(*result); });
  return for_a_level(*inside[(inside.size() - 1) / 2]);
}

std::optional<Result> largest_between(Sweep const& sweep, std::uint64_t first, std::uint64_t last) {
  auto const after = sweep.upper_bound(last);
  if (after == sweep.begin() || std::prev(after)->first < first) return std::nullopt;
  return for_a_level(*std::prev(after)->second);
}

/// Every compute unit has caches of its own, which together help with the smaller reads of the next level.
std::optional<Result> rate_on(Sweep const& reads, Plateau const& plateau) {
  auto const half_full = plateau.reach == 0 ? plateau.last : std::min(plateau.last, plateau.reach / 2);
  return largest_between(reads, plateau.first, std::max(half_full, plateau.first));
}

/// Whether the sweep's largest working set is in a slower level than `earlier`.
bool goes_further(Sweep const& sweep, std::optional<Result> const& earlier) {
  return earlier && access_cost(*sweep.rbegin()->second) >= access_cost(*earlier) * level_step;
}

}  // namespace

bool is_beyond_caches(std::uint64_t working_set, DeviceInfo const* device) {
  // A CPU states the cache of its whole socket, of which a virtual machine gets a part.
  bool const states_its_own = device != nullptr && device->kind != DeviceKind::cpu;
  return working_set >= 128 * MiB && (!states_its_own || working_set >= 2 * device->cache_bytes.value_or(0));
}

std::vector<MemoryLevel> memory_levels(Report const& report, std::string const& device) {
  auto const own = filter(results_with(report, Status::ok), [&](Result const& each) { return each.device == device; });
  auto const reads = sweep_of(own, CaseKind::memory_read);
  auto const chases = sweep_of(own, CaseKind::read_latency);
  // Latency has the sharper steps.
  auto const& curve = plateaus_of(chases).size() >= 2 ? chases : reads;
  auto const plateaus = plateaus_of(curve);
  if (plateaus.size() < 2) return {};

  std::vector<MemoryLevel> levels;
  for (auto const& plateau : plateaus) {
    auto const number = levels.size() + 1;
    bool const counts_from_first = plateaus.front().first <= inside_first_level;
    auto& level = levels.emplace_back();
    level.name = counts_from_first ? fmt::format("L{}", number) : fmt::format("cache {}", number);
    level.rate = rate_on(reads, plateau);
    level.latency = typical_on(chases, plateau);
    if (plateau.reach != 0) level.bytes = plateau.reach;
  }

  // Reads may go on beyond the curve's end, and there find what lies behind a very large cache.
  auto const end = curve.rbegin()->first;
  auto const read_at_end = largest_between(reads, plateaus.back().first, end);
  bool const is_last = !goes_further(curve, typical_on(curve, plateaus.back())) && !goes_further(reads, read_at_end);
  if (is_last && is_beyond_caches(end, find_device(report, device))) {
    levels.back().name = "memory";
    levels.back().rate = largest_between(reads, plateaus.back().first, std::numeric_limits<std::uint64_t>::max());
  }
  return levels;
}

}  // namespace ferry
