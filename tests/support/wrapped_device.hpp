#pragma once

#include <ferry/device.hpp>

namespace ferry::test {

/// Hands every call on to another device.
class WrappedDevice : public Device {
 public:
  explicit WrappedDevice(std::shared_ptr<Device> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] DeviceInfo const& info() const override { return inner_->info(); }
  std::optional<std::string> lacks(Feature feature) override { return inner_->lacks(feature); }
  Kernel const& load(KernelFile const& file, std::string const& name) override { return inner_->load(file, name); }
  Peers connect(Device& peer) override { return inner_->connect(peer); }
  void const* address_space() override { return inner_->address_space(); }
  [[nodiscard]] bool kernels_take_host_addresses() const override { return inner_->kernels_take_host_addresses(); }

 protected:
  Buffer create_buffer(MemoryKind kind, std::uint64_t size) override { return inner_->allocate(kind, size); }
  std::unique_ptr<Queue> create_queue(Timing timing) override { return inner_->make_queue(timing); }

  std::shared_ptr<Device> inner_;
};

}  // namespace ferry::test
