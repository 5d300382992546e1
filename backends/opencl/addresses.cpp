#include "addresses.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "base/pci.hpp"
#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "device/identity.hpp"

namespace ferry::opencl {
namespace {

namespace fs = std::filesystem;

std::string address_at(std::uint64_t domain, unsigned location) {
  return format_pci(static_cast<unsigned>(domain), location >> 8U, (location >> 3U) & 0x1FU, location & 0x7U);
}

/// The GPUs on the bus that fit the hint.
std::vector<std::string> candidates_on_bus(AddressHint const& hint, fs::path const& root) {
  auto const after_domain = hint.location ? address_at(0, *hint.location).substr(4) : "";
  std::vector<std::string> found;
  std::error_code absent;
  for (auto const& entry : fs::directory_iterator(sysfs::folder_of("", root), absent)) {
    std::string const address = entry.path().filename();
    if (!address.ends_with(after_domain)) continue;
    if (first_line(entry.path() / "vendor") != fmt::format("0x{:04x}", hint.vendor)) continue;
    auto const kind = first_line(entry.path() / "class");
    bool const is_display_or_accelerator = kind.starts_with("0x03") || kind.starts_with("0x12");
    if (is_display_or_accelerator) found.push_back(address);
  }
  return found;
}

std::map<std::string, std::uint64_t> read_properties(fs::path const& file) {
  std::map<std::string, std::uint64_t> properties;
  std::ifstream lines(file);
  for (std::string name, value; lines >> name >> value;) properties[name] = parse_digits(value).value_or(0);
  return properties;
}

/// The GPUs that AMD's kernel driver has at this location, in the order of their nodes, which is ROCm's order too.
std::vector<std::string> candidates_of_amdgpu(unsigned location, fs::path const& root) {
  std::map<std::uint64_t, std::string> by_node;
  std::error_code absent;
  for (auto const& entry : fs::directory_iterator(root / "sys/class/kfd/kfd/topology/nodes", absent)) {
    auto properties = read_properties(entry.path() / "properties");
    bool const is_gpu = properties["simd_count"] != 0;
    if (!is_gpu || !properties.contains("domain") || (properties["location_id"] & 0xFFFFU) != location) continue;
    auto const node = parse_digits(entry.path().filename().string()).value_or(0);
    by_node[node] = address_at(properties["domain"], location);
  }
  std::vector<std::string> found;
  found.reserve(by_node.size());
  for (auto const& [node, address] : by_node) found.push_back(address);
  return found;
}

/// For the `count` devices that give this hint, in their order. None where there is doubt.
std::vector<std::string> addresses_of(AddressHint const& hint, std::size_t count, bool in_kernel_order,
                                      fs::path const& root) {
  if (auto on_bus = candidates_on_bus(hint, root); on_bus.size() == 1 && count == 1) return on_bus;
  if (!hint.location) return {};
  auto nodes = candidates_of_amdgpu(*hint.location, root);
  if (nodes.size() != count || (count > 1 && !in_kernel_order)) return {};
  return nodes;
}

}  // namespace

std::vector<std::string> find_addresses(std::vector<AddressHint> const& hints, bool in_kernel_order,
                                        fs::path const& root) {
  std::vector<std::string> addresses;
  for (auto hint = hints.begin(); hint != hints.end(); ++hint) {
    auto const count = static_cast<std::size_t>(std::ranges::count(hints, *hint));
    auto const earlier = static_cast<std::size_t>(std::count(hints.begin(), hint, *hint));
    auto const found = addresses_of(*hint, count, in_kernel_order, root);
    addresses.push_back(found.empty() ? "" : found[earlier]);
  }
  return addresses;
}

}  // namespace ferry::opencl
