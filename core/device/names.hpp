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
template <>
inline constexpr auto names<Iommu> = std::to_array<std::string_view>({"off", "passthrough", "translating"});
template <>
inline constexpr auto names<ErrorKind> = std::to_array<std::string_view>({"replays", "aer_corrected", "aer_uncorrected",
                                                                          "ecc_corrected", "ecc_uncorrected",
                                                                          "remapped_rows", "nvlink"});
template <>
inline constexpr auto names<Remapping> = std::to_array<std::string_view>({"done", "pending", "failed"});

}  // namespace ferry
