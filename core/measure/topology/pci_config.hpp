#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <ferry/hardware.hpp>

namespace ferry {

/// Linux shows only so much of a function's configuration space to others than root.
inline constexpr std::size_t public_config_bytes = 64;

/// The settings in a function's configuration space, without its address. Nothing if they lie beyond these bytes, or it
/// is not a PCIe function.
std::optional<PciFunction> parse_pci_config(std::span<std::uint8_t const> config);

}  // namespace ferry
