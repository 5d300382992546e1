#include "analysis/doctor/hardware_set.hpp"

#include <algorithm>

namespace ferry::check {

void HardwareSet::add(DeviceInfo const& device) {
  auto& seen = by_backend_[device.backend];
  seen.ids.insert(device.id);
  if (!device.uuid.empty()) seen.uuids.insert(device.uuid);
  if (!device.pci.empty()) seen.addresses.insert(device.pci);
  seen.addresses_with_uuids.emplace(device.pci, device.uuid);
}

bool HardwareSet::has(DeviceInfo const& device) const {
  auto const own = by_backend_.find(device.backend);
  if (own != by_backend_.end() && own->second.ids.contains(device.id)) return true;
  return has_in_another_backend(device);
}

bool HardwareSet::has_under_any_id(DeviceInfo const& device) const {
  if (device.pci.empty()) return has(device);
  auto const own = by_backend_.find(device.backend);
  if (own != by_backend_.end() && own->second.addresses_with_uuids.contains({device.pci, device.uuid})) return true;
  return has_in_another_backend(device);
}

bool HardwareSet::has_in_another_backend(DeviceInfo const& device) const {
  return std::ranges::any_of(by_backend_, [&](auto const& entry) {
    auto const& [backend, seen] = entry;
    return backend != device.backend && (seen.uuids.contains(device.uuid) || seen.addresses.contains(device.pci));
  });
}

}  // namespace ferry::check
