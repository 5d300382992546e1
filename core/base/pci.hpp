#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

/// Where Linux describes PCI devices. `root` stands for "/".
namespace ferry::sysfs {

std::filesystem::path folder_of(std::string const& pci, std::filesystem::path const& root);

std::optional<std::uint64_t> numa_node(std::string const& pci, std::filesystem::path const& root = "/");

}  // namespace ferry::sysfs
