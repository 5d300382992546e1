#include "measure/topology/pci_config.hpp"

#include <linux/pci_regs.h>

namespace ferry {
namespace {

using Config = std::span<std::uint8_t const>;

/// A broken device's list of capabilities may be a loop.
constexpr int most_capabilities = 512;

/// 0 beyond the end.
unsigned word_at(Config config, std::size_t offset) {
  return offset + 1 < config.size() ? config[offset] + 256U * config[offset + 1] : 0;
}

std::optional<std::size_t> find_express_capability(Config config) {
  if ((word_at(config, PCI_STATUS) & PCI_STATUS_CAP_LIST) == 0) return std::nullopt;
  auto offset = word_at(config, PCI_CAPABILITY_LIST) & 0xFCU;
  for (int seen = 0; offset != 0 && seen < most_capabilities; ++seen) {
    auto const header = word_at(config, offset);
    if ((header & 0xFFU) == PCI_CAP_ID_EXP) return offset;
    offset = header >> 8U & 0xFCU;
  }
  return std::nullopt;
}

std::optional<std::size_t> find_acs_capability(Config config) {
  std::size_t offset = PCI_CFG_SPACE_SIZE;
  for (int seen = 0; offset >= PCI_CFG_SPACE_SIZE && seen < most_capabilities; ++seen) {
    if (word_at(config, offset) == PCI_EXT_CAP_ID_ACS) return offset;
    offset = word_at(config, offset + 2) >> 4U & 0xFFCU;
  }
  return std::nullopt;
}

/// A field of three bits gives a size from 128 bytes on.
std::uint64_t size_in(unsigned word, unsigned mask) {
  auto const lowest_bit = mask & (0U - mask);
  return std::uint64_t{128} << (word & mask) / lowest_bit;
}

}  // namespace

std::optional<PciFunction> parse_pci_config(Config config) {
  auto const express = find_express_capability(config);
  if (!express || *express + PCI_EXP_LNKSTA > config.size()) return std::nullopt;
  auto const control = word_at(config, *express + PCI_EXP_DEVCTL);
  auto const acs = find_acs_capability(config);
  return PciFunction{
      .max_payload = size_in(control, PCI_EXP_DEVCTL_PAYLOAD),
      .max_payload_supported = size_in(word_at(config, *express + PCI_EXP_DEVCAP), PCI_EXP_DEVCAP_PAYLOAD),
      .max_read_request = size_in(control, PCI_EXP_DEVCTL_READRQ),
      .aspm = (word_at(config, *express + PCI_EXP_LNKCTL) & PCI_EXP_LNKCTL_ASPMC) != 0,
      .acs_redirect = acs && (word_at(config, *acs + PCI_ACS_CTRL) & (PCI_ACS_RR | PCI_ACS_CR)) != 0};
}

}  // namespace ferry
