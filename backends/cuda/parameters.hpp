#pragma once

#include <array>
#include <span>

#include <ferry/queue.hpp>

namespace ferry::cuda {

/// A launch's arguments, as CUDA takes them. It needs the device's context to be current.
class Parameters {
 public:
  explicit Parameters(std::span<Argument const> arguments);
  Parameters(Parameters const&) = delete;

  [[nodiscard]] void** addresses() { return addresses_.data(); }
  [[nodiscard]] std::span<std::size_t const> sizes() const { return {sizes_.data(), count_}; }

 private:
  static constexpr std::size_t most = 128;

  template <typename Value>
  void add(Value value);
  void add_view(View view);

  std::array<std::uint64_t, most> values_{};
  std::array<void*, most> addresses_{};
  std::array<std::size_t, most> sizes_{};
  std::size_t count_ = 0;
};

}  // namespace ferry::cuda
