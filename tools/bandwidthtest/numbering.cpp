#include "numbering.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "measure/topology/observe.hpp"

namespace ferry::bandwidthtest {
namespace {

bool is_nvidias(std::string const& vendor) { return lower(vendor).find("nvidia") != std::string::npos; }

/// Only those of the best kind, or a lesser one would move up to the number of a GPU that has died. NVIDIA's come
/// first in that, since they are all that the sample counts.
Devices numbered(Devices devices) {
  auto const rank = [](std::shared_ptr<Device> const& device) {
    return std::pair(device->info().kind, !is_nvidias(device->info().vendor));
  };
  auto const best = rank(*std::ranges::min_element(devices, {}, rank));
  std::erase_if(devices, [&](auto const& device) { return rank(device) != best; });
  return devices;
}

/// A GPU that is hidden from this process, or a display without a runtime, is no fault beside a working card. But a
/// health check must not pass on what is left when the card that it is for has died.
bool stands_in_for(DeviceInfo const& device, BusGpu const& unseen) {
  if (device.kind != DeviceKind::gpu) return true;
  return is_nvidias(unseen.vendor) && !is_nvidias(device.vendor);
}

}  // namespace

Devices pick_by_number(Devices const& seen, std::vector<BusGpu> const& on_bus, std::string const& which) {
  auto const number = which == "all" ? 0 : parse_quantity("--device", which, 0, 4096);
  auto devices = numbered(seen);
  std::vector<DeviceInfo> facts;
  for (auto const& device : seen) facts.push_back(device->info());
  for (auto const& gpu : unseen_gpus(on_bus, facts)) {
    if (!stands_in_for(devices.front()->info(), gpu)) continue;
    throw NoDevice(
        fmt::format("no backend sees the {} GPU at {}; `ferry devices` says why. To test {} instead, give --device={}",
                    gpu.vendor, gpu.pci, devices.front()->info().name, devices.front()->info().id));
  }

  if (which == "all") return devices;
  if (number >= devices.size()) {
    throw NoDevice(fmt::format("there is no device {}; the last is {}. Give any other by its id from `ferry devices`",
                               number, devices.size() - 1));
  }
  return {devices[number]};
}

}  // namespace ferry::bandwidthtest
