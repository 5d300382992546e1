#pragma once

#include <functional>
#include <map>

#include "support/wrapped_device.hpp"

namespace ferry::test {

/// An OpenCL device with other facts, or with changes to the text of Ferry's kernels.
class ChangedDevice final : public WrappedDevice {
 public:
  explicit ChangedDevice(std::shared_ptr<Device> const& inner) : WrappedDevice(inner), facts(inner->info()) {}

  [[nodiscard]] DeviceInfo const& info() const override { return facts; }
  Kernel const& kernel(std::string const& name) override;

  /// Replaces that text, which one of the files must have.
  void change(std::string const& from, std::string const& to);

  DeviceInfo facts;
  std::string definitions;  ///< they go before the matrix kernels
  /// Sees each new buffer in the device's memory, and may put another in its place.
  std::function<void(Buffer&)> on_buffer = [](Buffer&) {};

 private:
  Buffer create_buffer(MemoryKind kind, std::uint64_t size) override;

  std::map<std::string, std::string> changes_;
};

}  // namespace ferry::test
