#include "writers/wording.hpp"

#include <cmath>

#include <fmt/ranges.h>

#include "text/quantity.hpp"

namespace ferry {

std::string format_rate(double gb_per_s, RateUnit unit) {
  constexpr auto per_gb = std::to_array({1.0, 1e9 / GiB, 8.0});
  return format_figure(gb_per_s * per_gb.at(static_cast<std::size_t>(unit)));
}

std::string format_percent(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, std::abs(fraction) < 0.0995 ? 1 : 0);
}

std::string format_spread(Result const& result) {
  if (!result.time || !result.time->interval || result.time->p50.count() <= 0) return {};
  return "±" + format_percent((result.time->interval->high - result.time->interval->low) / 2 / result.time->p50);
}

std::string headline(Result const& result, RateUnit unit) {
  if (auto const rate = result.gb_per_s()) return fmt::format("{} {}", format_rate(*rate, unit), name_of(unit));
  return result.time ? format_time(result.time->p50) : std::string(to_string(result.status));
}

std::vector<std::pair<std::string, std::string>> further_figures(Result const& result, RateUnit unit) {
  auto const rate = [&](double gb_per_s) { return fmt::format("{} {}", format_rate(gb_per_s, unit), name_of(unit)); };
  std::vector<std::pair<std::string, std::string>> figures;
  for (auto const& part : result.parts) figures.emplace_back(part.name, rate(part.gb_per_s));
  for (auto const& [name, value] : result.metrics) {
    if (name == "overlap") {
      figures.emplace_back(name, format_percent(value));
    } else if (name == "traffic_gb_per_s") {
      auto const share = result.metrics.find("share_of_peak");
      figures.emplace_back("read + write", rate(value));
      if (share != result.metrics.end()) figures.emplace_back("of memory peak", format_percent(share->second));
    } else if (name == "direct") {
      figures.emplace_back("path", value != 0 ? "direct" : "through the host");
    } else if (name == "plain_call") {
      figures.emplace_back("route", "the driver's call");
    } else if (name != "cpu_time_ns" && name != "page_offset" && name != "share_of_peak") {
      figures.emplace_back(name, format_figure(value));
    }
  }
  return figures;
}

std::string format_axis(std::string_view name, AxisValue const& value) {
  if (auto const* choice = std::get_if<std::string>(&value)) return *choice;
  bool const bytes = name == "size" || name == "pitch" || name.ends_with("bytes");
  return bytes ? format_size(std::get<std::uint64_t>(value)) : std::to_string(std::get<std::uint64_t>(value));
}

std::string describe_axes(Axes const& axes) {
  std::vector<std::string> parts;
  for (auto const& [name, value] : axes) {
    auto const text = format_axis(name, value);
    if ((name == "offset" && text == "0") || (name == "method" && text == "driver")) continue;
    parts.push_back(name == "size" || name == "memory" || name == "method" ? text : fmt::format("{} {}", name, text));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string describe(Result const& result) {
  auto const axes = describe_axes(result.axes);
  return fmt::format("{}{} on {}{}", result.name, axes.empty() ? "" : " (" + axes + ")", result.device,
                     result.peer.empty() ? "" : " to " + result.peer);
}

std::string describe(DeviceInfo const& device) {
  return fmt::format("{}  {} ({}{})", device.id, device.name, to_string(device.kind),
                     device.driver.empty() ? "" : ", driver " + device.driver);
}

}  // namespace ferry
