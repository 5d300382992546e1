#pragma once

#include <array>

#include "multiply_adds.hpp"

namespace ferry::suites {

/// Multiply-adds on operands that use all their bits, each of which the host repeats to the bit.
class ExactChains final : public UnitWork {
 public:
  /// Throws Unsupported if the device lacks the type.
  ExactChains(Device& device, NumberType type);

  void renew(std::uint64_t seed) override;
  [[nodiscard]] View operands() const override { return host_view(seeds_); }
  [[nodiscard]] std::uint64_t operations(std::uint64_t rounds) const override;
  void launch(Queue& queue, View operands, View output, std::uint64_t rounds) const override;
  void check(Output output, std::uint64_t rounds) const override;

 private:
  /// Threads take turns with them.
  using Chains = std::array<std::uint64_t, 64>;

  [[nodiscard]] std::uint64_t teams() const override { return grid_.groups; }
  [[nodiscard]] std::uint64_t answer_bytes() const override { return 8 * grid_.groups * grid_.block; }

  NumberType type_;
  Kernel const& kernel_;
  Grid grid_;
  Chains seeds_{};
  Chains ends_{};
};

}  // namespace ferry::suites
