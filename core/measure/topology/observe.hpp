#pragma once

#include <ferry/results.hpp>

namespace ferry {

/// The causes and the sensors are of a moment in which the GPU only copies.
void note_throttling(std::vector<std::string> causes, std::map<Sensor, double> const& sensors, DeviceInfo& facts);

/// Loads a GPU's link for a moment, and adds to `facts` what shows only then: the link, throttling and other
/// processes. Of two readings it keeps the faster link and the worse of the rest. Returns a driver's error.
std::optional<std::string> observe(Device& device, DeviceInfo& facts);

/// Those GPUs on the bus that are none of `seen`. A GPU whose backend gives no address stands for one of its vendor.
std::vector<BusGpu> unseen_gpus(std::vector<BusGpu> on_bus, std::vector<DeviceInfo> const& seen);

}  // namespace ferry
