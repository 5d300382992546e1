#include "results/device_index.hpp"

namespace ferry {

DeviceIndex::DeviceIndex(std::span<Report const> runs) {
  for (auto const& run : runs) {
    for (auto const& device : run.devices) devices_.try_emplace(device.id, &device);
  }
}

DeviceInfo const* DeviceIndex::find(std::string_view id) const {
  auto const found = devices_.find(id);
  return found == devices_.end() ? nullptr : found->second;
}

ResultsByDevice::ResultsByDevice(Results const& results) {
  for (auto const* result : results) results_[result->device].push_back(result);
}

ResultsByDevice::ResultsByDevice(std::span<Report const> runs) {
  for (auto const& run : runs) {
    for (auto const& result : run.results) results_[result.device].push_back(&result);
  }
}

Results const& ResultsByDevice::of(std::string_view id) const {
  static Results const none;
  auto const found = results_.find(id);
  return found == results_.end() ? none : found->second;
}

}  // namespace ferry
