#pragma once

#include <ferry/device.hpp>

namespace ferry {

/// NVIDIA's management library for one GPU, loaded at run time. Where it is absent, nothing is known.
class Nvml {
 public:
  explicit Nvml(DeviceInfo const& device);

  /// The GPU's own link, for where sysfs is hidden.
  [[nodiscard]] std::optional<Link> link() const;
  /// The causes that slow it now. Being idle is none.
  [[nodiscard]] std::vector<std::string> throttling() const;
  /// That compute on it, this one included.
  [[nodiscard]] std::optional<std::uint64_t> processes() const;

 private:
  void* handle_ = nullptr;
};

}  // namespace ferry
