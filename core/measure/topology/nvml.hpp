#pragma once

#include <functional>

#include <ferry/burn_in.hpp>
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
  /// That draw on it, as a desktop's do, or share it through MPS.
  [[nodiscard]] std::uint64_t sharing_processes() const;
  [[nodiscard]] std::optional<std::uint64_t> free_bytes() const;
  /// Each counter's `before` and `after` are what it reads now.
  void add_hardware(HardwareReadings& readings) const;
  [[nodiscard]] std::map<Sensor, double> sensors() const;

  /// In both directions together, by any process. It takes 40 ms.
  [[nodiscard]] std::optional<double> link_gb_per_s() const;
  /// Of the last fraction of a second, in which any process ran a kernel.
  [[nodiscard]] std::optional<double> compute_share() const;

  /// Gives the codes of the Xid events since its last call.
  using XidListener = std::function<std::vector<std::uint64_t>()>;
  /// Empty where they can't be had.
  [[nodiscard]] XidListener listen_for_xids() const;

 private:
  [[nodiscard]] std::optional<std::uint64_t> count_processes(char const* name) const;
  [[nodiscard]] std::optional<std::uint64_t> errors_of_nvlink(unsigned link) const;
  void add_memory_errors(HardwareReadings& readings) const;
  void add_nvlinks(HardwareReadings& readings) const;

  void* handle_ = nullptr;
};

}  // namespace ferry
