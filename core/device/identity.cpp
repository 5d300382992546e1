#include "device/identity.hpp"

#include <fmt/format.h>

namespace ferry {

std::string format_uuid(std::span<std::byte const, 16> bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", std::to_integer<unsigned>(bytes[i]));
  }
  return text.find_first_not_of("0-") == std::string::npos ? "" : text;
}

std::string format_pci(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

bool same_hardware(DeviceInfo const& first, DeviceInfo const& second) {
  if (first.backend == second.backend) return first.id == second.id;
  if (!first.uuid.empty() && first.uuid == second.uuid) return true;
  return !first.pci.empty() && first.pci == second.pci;
}

}  // namespace ferry
