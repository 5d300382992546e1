#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <ferry/results.hpp>

#include "base/pci.hpp"

/// What Linux says of PCI devices. `root` stands for "/". Whatever is missing or odd is unknown.
namespace ferry::sysfs {

/// The device's folder, and then that of each bridge above it.
std::vector<std::filesystem::path> path_to_root(std::string const& pci, std::filesystem::path const& root);
/// As it is now, along the whole path to the root port.
std::optional<Link> read_link(std::string const& pci, std::filesystem::path const& root = "/");
/// Those that can compute, which a server's management display can't.
std::vector<BusGpu> gpus(std::filesystem::path const& root = "/");

/// Whether a hypervisor runs this system. Only x86 processors say.
std::optional<bool> is_virtual_machine(std::filesystem::path const& root = "/");

/// "16.0 GT/s PCIe" is 4, and anything unknown 0.
std::uint64_t parse_generation(std::string_view text);
std::uint64_t parse_width(std::string_view text);

}  // namespace ferry::sysfs
