#include "results/link.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/query.hpp"

namespace ferry {

std::optional<double> ceiling_of(LinkSpeed speed) {
  constexpr std::array<double, newest_generation> per_lane{0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
  if (speed.generation == 0 || speed.generation > newest_generation || speed.width == 0) return std::nullopt;
  return per_lane.at(speed.generation - 1) * static_cast<double>(speed.width);
}

std::string describe(LinkSpeed speed) {
  auto const number = [](std::uint64_t value) { return value == 0 ? "?" : std::to_string(value); };
  return fmt::format("Gen{} x{}", number(speed.generation), number(speed.width));
}

LinkSpeed parse_link(std::string const& text) {
  auto bare = lower(text);
  std::erase(bare, ' ');
  auto const parts = split(bare.starts_with("gen") ? bare.substr(3) : bare, 'x');
  LinkSpeed const speed{parse_digits(parts.front()).value_or(0), parse_digits(parts.back()).value_or(0)};
  if (parts.size() != 2 || !ceiling_of(speed) ||
      std::ranges::count(std::array{1U, 2U, 4U, 8U, 16U}, speed.width) == 0) {
    throw UsageError(
        fmt::format("the link '{}' must be such as gen4x16: a generation from 1 to {}, and 1, 2, 4, 8 or 16 lanes",
                    text, newest_generation));
  }
  return speed;
}

bool crosses_pcie(DeviceInfo const& device) {
  // These show a PCIe link, which carries none of their copies.
  auto const named = [&](char const* model) { return device.name.find(model) != std::string::npos; };
  return device.kind == DeviceKind::gpu && std::ranges::none_of(std::array{"GH200", "GB200", "GB300"}, named);
}

std::optional<LinkSpeed> loaded_link(DeviceInfo const& device) {
  if (!crosses_pcie(device) || !device.link || !device.link->under_load || !ceiling_of(device.link->speed))
    return std::nullopt;
  return device.link->speed;
}

std::optional<double> share_of_link(Result const& result, DeviceIndex const& devices) {
  auto const* const device = as_host_copy(result) && is_large(result) ? devices.find(result.device) : nullptr;
  auto const ceiling = ceiling_of(device != nullptr ? loaded_link(*device).value_or(LinkSpeed{}) : LinkSpeed{});
  auto const rate = result.gb_per_s();
  return ceiling && rate ? std::optional(*rate / *ceiling) : std::nullopt;
}

}  // namespace ferry
