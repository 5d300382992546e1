#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <ferry/hardware.hpp>

/// A GPU's settings and error counters, as Linux and its own drivers for AMD and Intel give them.
namespace ferry::sysfs {

/// Each counter's `before` and `after` are what it reads now.
HardwareReadings read_hardware(std::string const& pci, std::filesystem::path const& root = "/");
/// Of its own memory. Only amdgpu tells.
std::optional<std::uint64_t> free_bytes(std::string const& pci, std::filesystem::path const& root = "/");

}  // namespace ferry::sysfs
