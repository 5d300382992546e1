#pragma once

#include <ferry/device.hpp>

#include "base/names.hpp"

namespace ferry {

template <>
inline constexpr auto names<MemoryKind> = std::to_array<std::string_view>({"pageable", "pinned", "registered",
                                                                           "write-combined", "device"});
template <>
inline constexpr auto names<Direction> = std::to_array<std::string_view>({"upload", "download"});
template <>
inline constexpr auto names<DeviceKind> = std::to_array<std::string_view>({"gpu", "integrated", "cpu"});

}  // namespace ferry
