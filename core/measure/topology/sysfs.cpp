#include "measure/topology/sysfs.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "results/link.hpp"

namespace ferry::sysfs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view amd = "0x1002";
constexpr std::string_view intel = "0x8086";

/// `which` is "current" or "max".
LinkSpeed speed_of(fs::path const& function, std::string const& which) {
  return {parse_generation(first_line(function / (which + "_link_speed"))),
          parse_width(first_line(function / (which + "_link_width")))};
}

/// AMD's and Intel's cards have a switch of their own, whose inner link says nothing of the slot.
bool behind_own_switch(std::vector<fs::path> const& path) {
  if (path.size() < 3) return false;
  auto const vendor = first_line(path[0] / "vendor");
  if (vendor != first_line(path[1] / "vendor") || vendor != first_line(path[2] / "vendor")) return false;
  return vendor == amd || (vendor == intel && speed_of(path[0], "max") == LinkSpeed{1, 1});
}

}  // namespace

std::vector<fs::path> path_to_root(std::string const& pci, fs::path const& root) {
  std::error_code absent;
  std::vector<fs::path> path;
  auto const is_function = [](std::string const& name) {
    return std::ranges::count(name, ':') == 2 && name.find('.') != std::string::npos;
  };
  for (auto at = fs::canonical(folder_of(pci, root), absent); is_function(at.filename()); at = at.parent_path()) {
    path.push_back(at);
  }
  return path;
}

std::optional<bool> is_virtual_machine(fs::path const& root) {
  std::ifstream processors(root / "proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("flags")) return (line + ' ').find(" hypervisor ") != std::string::npos;
  }
  return std::nullopt;
}

std::uint64_t parse_generation(std::string_view text) {
  constexpr std::array<double, newest_generation> gigatransfers{2.5, 5, 8, 16, 32, 64};
  auto const* const found = std::ranges::find(gigatransfers, parse_decimal(text.substr(0, text.find(' '))).value_or(0));
  return found == gigatransfers.end() ? 0 : static_cast<std::uint64_t>(found - gigatransfers.begin()) + 1;
}

std::uint64_t parse_width(std::string_view text) {
  // A function without a link reads 0, 63 or 255.
  auto const width = parse_digits(text).value_or(0);
  return width <= 32 ? width : 0;
}

std::optional<Link> read_link(std::string const& pci, fs::path const& root) {
  auto const path = path_to_root(pci, root);
  if (path.empty()) return std::nullopt;
  std::size_t const first = behind_own_switch(path) ? 2 : 0;
  Link link{.max = speed_of(path[first], "max"), .external = first_line(path[0] / "removable") == "removable"};

  // Every second step is a link. Between them lies the inside of a switch.
  for (auto i = first; i < path.size(); i += 2) {
    Hop hop{path[i].filename(), speed_of(path[i], "current")};
    auto const own = speed_of(path[i], "max");
    if (i + 1 < path.size()) hop.offered = speed_of(path[i + 1], "max");
    if (i != first && ceiling_of(own)) {
      hop.offered = {std::min(hop.offered.generation, own.generation), std::min(hop.offered.width, own.width)};
    }
    // A tunnel poses as a Gen1 link, whatever it carries.
    bool const tunnel = i != first && own == LinkSpeed{1, 4};
    link.external |= tunnel;
    if (tunnel) continue;
    if (!ceiling_of(hop.speed)) {
      if (i == first) return std::nullopt;
      continue;
    }
    if (link.hops.empty() || ceiling_of(hop.speed) < ceiling_of(link.speed)) link.speed = hop.speed;
    link.hops.push_back(std::move(hop));
  }
  return link;
}

std::vector<BusGpu> gpus(fs::path const& root) {
  std::map<std::string, std::string, std::less<>> const vendors{
      {"0x10de", "NVIDIA"}, {std::string(amd), "AMD"}, {std::string(intel), "Intel"}};
  std::vector<BusGpu> found;
  std::error_code absent;
  for (auto const& entry : fs::directory_iterator(folder_of("", root), absent)) {
    auto const vendor = first_line(entry.path() / "vendor");
    auto const kind = first_line(entry.path() / "class");
    // AMD's Instinct cards are "processing accelerators", and its ES1000 is a management display.
    bool const gpu = kind.starts_with("0x03") || (kind.starts_with("0x12") && vendor == amd);
    if (!gpu || !vendors.contains(vendor) || (vendor == amd && first_line(entry.path() / "device") == "0x515e"))
      continue;
    found.push_back({entry.path().filename(), vendors.at(vendor)});
  }
  std::ranges::sort(found, {}, &BusGpu::pci);
  return found;
}

}  // namespace ferry::sysfs
