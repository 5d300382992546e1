#pragma once

#include <cstring>

#include <ferry/device.hpp>

// A user's own backend: host memory, and work that is done at once. It overrides only what the release made it.
namespace own {

inline std::byte* address(ferry::View view) { return static_cast<std::byte*>(view.handle) + view.offset; }

class Marker : public ferry::Marker {
 public:
  void wait() const override {}
  [[nodiscard]] bool reached() const override { return true; }
  [[nodiscard]] ferry::Nanoseconds since(ferry::Marker const& earlier) const override {
    return time_ - dynamic_cast<Marker const&>(earlier).time_;
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// Fills its first argument with its second.
class FillKernel : public ferry::Kernel {
 public:
  [[nodiscard]] std::uint64_t max_block() const override { return 64; }
};

class Texture : public ferry::Texture {};

class Queue : public ferry::Queue {
 public:
  std::unique_ptr<ferry::Marker> mark() override { return std::make_unique<Marker>(); }
  void wait(ferry::Marker const& /*marker*/) override {}
  void finish() override {}

 private:
  void submit_copy(ferry::View source, ferry::View target) override {
    std::memcpy(address(target), address(source), source.size);
  }
  void submit_rect(ferry::View source, ferry::View target, ferry::Rect const& rect) override {
    for (std::uint64_t row = 0; row < rect.rows; ++row) {
      std::memcpy(address(target) + row * rect.target_pitch, address(source) + row * rect.source_pitch, rect.row_bytes);
    }
  }
  void submit_fill(ferry::View target, std::byte value) override {
    std::memset(address(target), static_cast<int>(value), target.size);
  }
  void submit_launch(ferry::Kernel const& /*kernel*/, ferry::Grid const& /*grid*/,
                     std::span<ferry::Argument const> arguments) override {
    submit_fill(std::get<ferry::View>(arguments[0]), static_cast<std::byte>(std::get<std::uint64_t>(arguments[1])));
  }
};

class Device : public ferry::Device {
 public:
  [[nodiscard]] ferry::DeviceInfo const& info() const override { return info_; }
  std::optional<std::string> lacks(ferry::Feature /*feature*/) override { return "it is only memory"; }
  ferry::Kernel const& kernel(std::string const& name) override {
    if (name != "own_fill") throw ferry::Unsupported("it has no kernel " + name);
    return fill_;
  }
  ferry::Peers connect(ferry::Device& peer) override { return {shared_from_this(), peer.shared_from_this(), true}; }

 private:
  ferry::Buffer create_buffer(ferry::MemoryKind kind, std::uint64_t size) override {
    auto const bytes = std::make_shared<std::vector<std::byte>>(size);
    return {ferry::View{bytes->data(), 0, size, kind}, bytes};
  }
  std::unique_ptr<ferry::Queue> create_queue(ferry::Timing /*timing*/) override { return std::make_unique<Queue>(); }

  ferry::DeviceInfo info_{.id = "own:0", .backend = "own", .name = "Own", .memory_bytes = 1 << 30, .cache_bytes = 4096};
  FillKernel fill_;
};

}  // namespace own
