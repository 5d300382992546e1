#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

/// An enum's values as users and files spell them, in the order of declaration.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> names{};
template <>
inline constexpr auto names<MemoryKind> = std::to_array<std::string_view>({"pageable", "pinned", "registered",
                                                                           "write-combined", "device"});
template <>
inline constexpr auto names<Direction> = std::to_array<std::string_view>({"upload", "download"});
template <>
inline constexpr auto names<DeviceKind> = std::to_array<std::string_view>({"gpu", "integrated", "cpu"});
template <>
inline constexpr auto names<Clock> = std::to_array<std::string_view>({"host", "device"});
template <>
inline constexpr auto names<Status> = std::to_array<std::string_view>({"ok", "skipped", "failed"});

/// Throws UsageError: "unknown WHAT 'text'; choose from ...".
[[noreturn]] void refuse_choice(std::string_view what, std::string_view text, std::vector<std::string> const& choices);

template <typename Enum>
std::string_view name_of(Enum value) {
  return names<Enum>.at(static_cast<std::size_t>(value));
}

template <typename Enum>
Enum parse_name(std::string_view what, std::string_view text) {
  for (std::size_t i = 0; i < names<Enum>.size(); ++i) {
    if (names<Enum>[i] == text) return static_cast<Enum>(i);
  }
  refuse_choice(what, text, {names<Enum>.begin(), names<Enum>.end()});
}

}  // namespace ferry
