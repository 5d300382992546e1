#include "results/query.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/quantity.hpp"
#include "device/selectors.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

constexpr std::string_view fits_cache = "the working set fits";

}  // namespace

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

std::optional<MemoryKind> memory_of(Result const& result) {
  auto const* const name = std::get_if<std::string>(find_axis(result.axes, "memory"));
  return name != nullptr ? find_name<MemoryKind>(*name) : std::nullopt;
}

std::optional<HostCopy> as_host_copy(Result const& result) {
  auto const [kind, direction] = meaning_of(result.name);
  if (kind != CaseKind::host_copy) return std::nullopt;
  auto const memory = find_axis(result.axes, "memory") != nullptr ? memory_of(result) : MemoryKind::pageable;
  if (!memory) return std::nullopt;
  return HostCopy{direction.value(), as_twin(result.name).value().aligned, *memory, method_of(result)};
}

bool is_large(Result const& result) {
  auto const size = axis_or<std::uint64_t>(result, "size", result.bytes.value_or(0));
  return size >= large_bytes || (size == 0 && result.imported);
}

std::optional<double> relative_spread(Result const& result) {
  if (!result.time || !result.time->interval || result.time->p50.count() <= 0) return std::nullopt;
  return (result.time->interval->high - result.time->interval->low) / 2 / result.time->p50;
}

std::optional<Result> on_host_clock(Result const& result) {
  if (result.clock == Clock::host) return result;
  if (result.host_repetitions.empty()) return std::nullopt;

  auto on_host = result;
  on_host.clock = Clock::host;
  on_host.by_commands = false;
  on_host.repetitions = std::exchange(on_host.host_repetitions, {});
  on_host.samples = 0;  // which says that there is no distribution
  on_host.raw_samples.clear();
  on_host.parts.clear();
  on_host.metrics.erase("traffic_gb_per_s");
  on_host.metrics.erase("share_of_peak");

  std::vector<double> medians;
  for (auto const time : on_host.repetitions) medians.push_back(time.count());
  Times times{.p50 = Nanoseconds(median(medians))};
  if (auto const interval = median_interval(medians)) {
    times.interval = {Nanoseconds(interval->low), Nanoseconds(interval->high)};
  }
  on_host.time = times;
  return on_host;
}

DeviceInfo const* find_device(Report const& report, std::string_view id) {
  auto const found = std::ranges::find(report.devices, id, &DeviceInfo::id);
  return found == report.devices.end() ? nullptr : &*found;
}

Axes unusual_axes(Axes axes, Axes const& defaults) {
  std::erase_if(axes, [&](auto const& axis) { return std::ranges::count(defaults, axis) != 0; });
  std::ranges::sort(axes);
  return axes;
}

std::optional<std::string> choose_one_device(Report const& report, std::vector<std::string> const& ids,
                                             std::string const& selector) {
  std::vector<DeviceInfo> devices;
  for (auto const& id : ids) {
    auto const* const listed = find_device(report, id);
    devices.push_back(listed != nullptr ? *listed : DeviceInfo{.id = id});
  }
  auto const chosen = match_devices(list_of(devices), {selector.empty() ? "all" : selector}).selected;
  if (chosen.empty()) return std::nullopt;
  if (chosen.size() > 1) {
    throw UsageError(
        fmt::format("the results are of several devices; name one, such as {} or {}", chosen[0]->id, chosen[1]->id));
  }
  return chosen[0]->id;
}

std::string cache_warning(std::uint64_t cache_bytes) {
  return fmt::format("{} the device's {} cache", fits_cache, format_rough_size(cache_bytes));
}

void drop_cache_warning(Result& result) {
  std::erase_if(result.warnings, [](std::string const& warning) { return warning.starts_with(fits_cache); });
}

}  // namespace ferry
