#include "results/query.hpp"

#include <algorithm>

#include "base/names.hpp"

namespace ferry {

Results results_with(Results results, Status status) {
  return filter(std::move(results), [&](Result const& result) { return result.status == status; });
}

Results results_with(Report const& report, Status status) {
  Results all(report.results.size());
  std::ranges::transform(report.results, all.begin(), [](Result const& result) { return &result; });
  return results_with(std::move(all), status);
}

Axes without(Axes axes, std::string_view name) {
  std::erase_if(axes, [&](auto const& axis) { return axis.first == name; });
  return axes;
}

std::optional<HostCopy> as_host_copy(Result const& result) {
  std::string_view const name = result.name;
  auto const direction = name.starts_with("upload:") ? Direction::upload : Direction::download;
  if (!name.starts_with(name_of(direction))) return std::nullopt;
  auto const rest = name.substr(name_of(direction).size());
  auto const* const kind = std::ranges::find(names<MemoryKind>, axis_or<std::string>(result, "memory", "pageable"));
  if ((rest != ":aligned" && rest != ":misaligned") || kind == names<MemoryKind>.end()) return std::nullopt;
  return HostCopy{direction, rest == ":aligned", static_cast<MemoryKind>(kind - names<MemoryKind>.begin()),
                  axis_or<std::string>(result, "method", "driver")};
}

bool is_large(Result const& result) {
  auto const size = axis_or<std::uint64_t>(result, "size", result.bytes.value_or(0));
  return size >= 16'000'000 || (size == 0 && result.imported);
}

std::optional<double> relative_spread(Result const& result) {
  if (!result.time || !result.time->interval || result.time->p50.count() <= 0) return std::nullopt;
  return (result.time->interval->high - result.time->interval->low) / 2 / result.time->p50;
}

DeviceInfo const* find_device(Report const& report, std::string_view id) {
  auto const found = std::ranges::find(report.devices, id, &DeviceInfo::id);
  return found == report.devices.end() ? nullptr : &*found;
}

}  // namespace ferry
