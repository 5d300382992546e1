#include "results/query.hpp"

#include <algorithm>

namespace ferry {

Results results_with(Report const& report, Status status) {
  Results results;
  for (auto const& result : report.results) {
    if (result.status == status) results.push_back(&result);
  }
  return results;
}

Axes without(Axes axes, std::string_view name) {
  std::erase_if(axes, [&](auto const& axis) { return axis.first == name; });
  return axes;
}

DeviceInfo const* find_device(Report const& report, std::string_view id) {
  auto const found = std::ranges::find(report.devices, id, &DeviceInfo::id);
  return found == report.devices.end() ? nullptr : &*found;
}

}  // namespace ferry
