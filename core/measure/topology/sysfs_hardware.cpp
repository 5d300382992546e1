#include "measure/topology/sysfs_hardware.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "measure/topology/pci_config.hpp"
#include "measure/topology/sysfs.hpp"

namespace ferry::sysfs {
namespace {

namespace fs = std::filesystem;

void read_settings(fs::path const& function, HardwareReadings& readings) {
  std::vector<std::uint8_t> config(4096);
  std::ifstream file(function / "config", std::ios::binary);
  file.read(reinterpret_cast<char*>(config.data()), std::ssize(config));
  config.resize(static_cast<std::size_t>(file.gcount()));
  readings.needs_root |= config.size() == public_config_bytes;
  if (auto settings = parse_pci_config(config)) {
    settings->pci = function.filename();
    readings.path.push_back(*settings);
  }
}

void add_errors(ErrorKind kind, std::optional<std::uint64_t> count, HardwareReadings& readings) {
  if (!count) return;
  auto& total = readings.errors[kind];
  total.before += *count;
  total.after += *count;
}

/// Each end of a link counts what it has received.
void read_aer(fs::path const& function, HardwareReadings& readings) {
  add_errors(ErrorKind::aer_corrected, number_after(function / "aer_dev_correctable", "TOTAL_ERR_COR"), readings);
  add_errors(ErrorKind::aer_uncorrected, number_after(function / "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL"), readings);
  add_errors(ErrorKind::aer_uncorrected, number_after(function / "aer_dev_fatal", "TOTAL_ERR_FATAL"), readings);
}

void read_amdgpu(fs::path const& device, HardwareReadings& readings) {
  readings.vbios = first_line(device / "vbios_version");
  add_errors(ErrorKind::replays, parse_digits(first_line(device / "pcie_replay_count")), readings);
  add_errors(ErrorKind::ecc_corrected, number_after(device / "ras/umc_err_count", "ce:"), readings);
  add_errors(ErrorKind::ecc_uncorrected, number_after(device / "ras/umc_err_count", "ue:"), readings);
}

/// A group's type can be read from Linux 5.11 on.
std::optional<Iommu> read_iommu(fs::path const& device) {
  if (std::error_code absent; !is_symlink(device / "iommu_group", absent)) return Iommu::off;
  auto const type = first_line(device / "iommu_group/type");
  if (type == "identity") return Iommu::passthrough;
  return type.starts_with("DMA") ? std::optional(Iommu::translating) : std::nullopt;
}

/// The first six lines are the BARs, each with its first address, its last, and flags.
std::optional<std::uint64_t> read_largest_bar(fs::path const& device) {
  std::ifstream lines(device / "resource");
  std::optional<std::uint64_t> largest;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t flags = 0;
  for (int bar = 0; bar < 6 && lines >> std::hex >> first >> last >> flags; ++bar) {
    if (last > first) largest = std::max(largest.value_or(0), last - first + 1);
  }
  return largest;
}

}  // namespace

HardwareReadings read_hardware(std::string const& pci, fs::path const& root) {
  HardwareReadings readings;
  auto const path = path_to_root(pci, root);
  if (path.empty()) return readings;
  for (auto const& function : path) {
    read_settings(function, readings);
    read_aer(function, readings);
  }
  read_amdgpu(path.front(), readings);
  readings.iommu = read_iommu(path.front());
  readings.bar_bytes = read_largest_bar(path.front());
  return readings;
}

std::optional<std::uint64_t> free_bytes(std::string const& pci, fs::path const& root) {
  auto const total = parse_digits(first_line(folder_of(pci, root) / "mem_info_vram_total"));
  auto const used = parse_digits(first_line(folder_of(pci, root) / "mem_info_vram_used"));
  return total && used && *used <= *total ? std::optional(*total - *used) : std::nullopt;
}

}  // namespace ferry::sysfs
