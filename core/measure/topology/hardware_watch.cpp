#include "measure/topology/hardware_watch.hpp"

#include <set>

#include "measure/topology/sysfs_hardware.hpp"

namespace ferry {

HardwareReadings const& HardwareWatch::update(DeviceInfo const& device) {
  if (device.kind != DeviceKind::gpu || device.pci.empty()) return readings_;
  auto latest = sysfs::read_hardware(device.pci);
  Nvml const nvml(device);
  nvml.add_hardware(latest);
  if (!started_) new_xids_ = nvml.listen_for_xids();
  if (new_xids_) latest.xids = new_xids_();
  return update(std::move(latest), steady_now());
}

HardwareReadings const& HardwareWatch::update(HardwareReadings latest, Instant now) {
  if (!started_) started_ = now;
  for (auto const& [kind, earlier] : readings_.errors) {
    auto const [entry, is_missing] = latest.errors.try_emplace(kind, earlier);
    entry->second.before = earlier.before;
    entry->second.is_lost = is_missing;
  }
  if (latest.xids) {
    std::set codes(latest.xids->begin(), latest.xids->end());
    if (readings_.xids) codes.insert(readings_.xids->begin(), readings_.xids->end());
    latest.xids.emplace(codes.begin(), codes.end());
  }
  if (!latest.errors.empty()) latest.counted_for = now - *started_;
  readings_ = std::move(latest);
  return readings_;
}

}  // namespace ferry
