#include "measure/topology/hardware_watch.hpp"

#include "measure/topology/nvml.hpp"
#include "measure/topology/sysfs_hardware.hpp"

namespace ferry {

HardwareReadings const& HardwareWatch::update(DeviceInfo const& device) {
  if (device.kind != DeviceKind::gpu || device.pci.empty()) return readings_;
  auto latest = sysfs::read_hardware(device.pci);
  Nvml(device).add_hardware(latest);
  return update(std::move(latest), steady_now());
}

HardwareReadings const& HardwareWatch::update(HardwareReadings latest, Instant now) {
  if (!started_) started_ = now;
  for (auto const& [kind, earlier] : readings_.errors) {
    auto& count = latest.errors.try_emplace(kind, earlier).first->second;
    count.before = earlier.before;
  }
  if (!latest.errors.empty()) latest.counted_for = now - *started_;
  readings_ = std::move(latest);
  return readings_;
}

}  // namespace ferry
