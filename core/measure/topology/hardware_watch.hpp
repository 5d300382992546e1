#pragma once

#include <optional>

#include <ferry/device.hpp>

#include "base/clock.hpp"
#include "measure/topology/nvml.hpp"

namespace ferry {

/// Reads a GPU's settings and counters again and again, and keeps each counter's first value as its `before`.
class HardwareWatch {
 public:
  /// Empty for a device that is no GPU on the PCI bus.
  HardwareReadings const& update(DeviceInfo const& device);
  /// The same with a reading that is given. A counter that can't be read any more keeps its last value,
  /// and is lost. Xids add up.
  HardwareReadings const& update(HardwareReadings latest, Instant now);

 private:
  std::optional<Instant> started_;
  Nvml::XidListener new_xids_;
  HardwareReadings readings_;
};

}  // namespace ferry
