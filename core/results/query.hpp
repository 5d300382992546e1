#pragma once

#include <map>
#include <vector>

#include <ferry/results.hpp>

#include "results/case_table.hpp"

namespace ferry {

using Results = std::vector<Result const*>;

/// Those with the same key together, in order of first appearance.
template <typename Item, typename Key>
std::vector<std::vector<Item const*>> group_by(std::vector<Item const*> const& items, Key key) {
  std::vector<std::vector<Item const*>> groups;
  std::map<decltype(key(*items.front())), std::size_t> places;
  for (auto const* item : items) {
    auto const [place, is_new] = places.try_emplace(key(*item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

template <typename Predicate>
Results filter(Results results, Predicate wanted) {
  std::erase_if(results, [&](Result const* result) { return !wanted(*result); });
  return results;
}

Results results_with(Results results, Status status);
Results results_with(Report const& report, Status status);

/// A copy without the named axis.
Axes without(Axes axes, std::string_view name);
/// In order, and without those that are at their default.
Axes unusual_axes(Axes axes, Axes const& defaults);
/// `fallback` where the axis is absent or of the other type.
template <typename Value>
Value axis_or(Result const& result, std::string_view name, Value fallback) {
  auto const* value = std::get_if<Value>(find_axis(result.axes, name));
  return value != nullptr ? *value : fallback;
}

inline double metric_or_zero(Result const& result, char const* name) {
  auto const found = result.metrics.find(name);
  return found == result.metrics.end() ? 0 : found->second;
}

/// The value of the axis "memory".
std::optional<MemoryKind> memory_of(Result const& result);

/// An upload or download of one range.
struct HostCopy {
  Direction direction;
  bool aligned;
  MemoryKind memory;
  std::optional<Method> method;

  bool operator==(HostCopy const&) const = default;
};

/// Nothing for any other case.
std::optional<HostCopy> as_host_copy(Result const& result);
inline constexpr std::uint64_t large_bytes = 16'000'000;
/// Large enough for the link, not a call's fixed cost, to set the pace. A tool that states no size uses a large one.
bool is_large(Result const& result);

/// Half the interval's width, as a share of the median time.
std::optional<double> relative_spread(Result const& result);

/// The result as the host's clock timed it, so that it can stand beside one of a device without timestamps. Nothing
/// where that is not known. Its times have only a median and an interval.
std::optional<Result> on_host_clock(Result const& result);

inline bool ended_well(Report const& run) { return run.complete && !run.context.trouble; }

/// Null if the report doesn't list it.
DeviceInfo const* find_device(Report const& report, std::string_view id);
/// The one of `ids` that the selector names, or the only one if it is empty. Throws UsageError if that leaves several.
std::optional<std::string> choose_one_device(Report const& report, std::vector<std::string> const& ids,
                                             std::string const& selector);

/// A result's warning that its figure may be a cache's.
std::string cache_warning(std::uint64_t cache_bytes);
void drop_cache_warning(Result& result);

}  // namespace ferry
