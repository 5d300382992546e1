#pragma once

#include <functional>
#include <map>

#include <ferry/device.hpp>

namespace ferry::test {

/// An OpenCL device with other facts, or with changes to the text of Ferry's kernels.
class ChangedDevice final : public Device {
 public:
  explicit ChangedDevice(std::shared_ptr<Device> inner) : facts(inner->info()), inner_(std::move(inner)) {}

  [[nodiscard]] DeviceInfo const& info() const override { return facts; }
  std::optional<std::string> lacks(Feature feature) override { return inner_->lacks(feature); }
  Kernel const& kernel(std::string const& name) override;
  Kernel const& load(KernelFile const& file, std::string const& name) override { return inner_->load(file, name); }
  Peers connect(Device& peer) override { return inner_->connect(peer); }
  void const* address_space() override { return inner_->address_space(); }
  [[nodiscard]] bool kernels_take_host_addresses() const override { return inner_->kernels_take_host_addresses(); }

  /// Replaces that text, which one of the files must have.
  void change(std::string const& from, std::string const& to);

  DeviceInfo facts;
  std::string definitions;  ///< they go before the matrix kernels
  /// Sees each new buffer in the device's memory, and may put another in its place.
  std::function<void(Buffer&)> on_buffer = [](Buffer&) {};

 private:
  Buffer create_buffer(MemoryKind kind, std::uint64_t size) override;
  std::unique_ptr<Queue> create_queue(Timing timing) override { return inner_->make_queue(timing); }

  std::shared_ptr<Device> inner_;
  std::map<std::string, std::string> changes_;
};

}  // namespace ferry::test
