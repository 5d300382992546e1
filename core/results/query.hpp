#pragma once

#include <map>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

using Results = std::vector<Result const*>;

/// Those with the same key together, in order of first appearance.
template <typename Key>
std::vector<Results> group_by(Results const& results, Key key) {
  std::vector<Results> groups;
  std::map<decltype(key(*results.front())), std::size_t> places;
  for (auto const* result : results) {
    auto const [place, is_new] = places.try_emplace(key(*result), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(result);
  }
  return groups;
}

template <typename Predicate>
Results filter(Results results, Predicate wanted) {
  std::erase_if(results, [&](Result const* result) { return !wanted(*result); });
  return results;
}

Results results_with(Report const& report, Status status);

/// A copy without the named axis.
Axes without(Axes axes, std::string_view name);
/// `fallback` where the axis is absent or of the other type.
template <typename Value>
Value axis_or(Result const& result, std::string_view name, Value fallback) {
  auto const* value = std::get_if<Value>(find_axis(result.axes, name));
  return value != nullptr ? *value : fallback;
}

/// Null if the report doesn't list it.
DeviceInfo const* find_device(Report const& report, std::string_view id);

}  // namespace ferry
