#pragma once

#include <array>
#include <vector>

#include "base/names.hpp"
#include "unit_work.hpp"

namespace ferry {

enum class NumberType { fp16, fp32, fp64, int32 };
template <>
inline constexpr auto names<NumberType> = spell<NumberType>();

}  // namespace ferry

namespace ferry::suites {

bool has_type(Device& device, NumberType type);
/// The kernel `family`_`type`. Throws Unsupported if the device lacks the type.
Kernel const& scalar_kernel(Device& device, std::string_view family, NumberType type);

/// A kernel of multiply-adds that fills a device, and whose exact results the host can tell.
class MultiplyAdds final : public UnitWork {
 public:
  /// As backends/kernels/compute.cl needs them.
  static constexpr std::array<float, 2> factors{-2, -0.5};
  /// Then every value and sum is a whole number that a half can hold.
  static constexpr std::uint64_t most_rounds = 128;

  /// Throws Unsupported if the device lacks the type.
  MultiplyAdds(Device& device, NumberType type);

  void renew(std::uint64_t seed) override;
  [[nodiscard]] View operands() const override { return host_view(numbers_); }
  [[nodiscard]] std::uint64_t operations(std::uint64_t rounds) const override;
  void launch(Queue& queue, View operands, View output, std::uint64_t rounds) const override;
  void check(Output output, std::uint64_t rounds) const override;

 private:
  /// Where one thread's eight chains start.
  using Starts = std::array<std::int32_t, 8>;

  [[nodiscard]] std::uint64_t teams() const override { return grid_.groups; }
  [[nodiscard]] std::uint64_t answer_bytes() const override;

  static Starts random_starts(std::uint64_t seed);
  [[nodiscard]] std::int32_t expected_sum(Starts const& starts, std::uint64_t rounds) const;
  /// In each of a thread's lanes.
  void append(std::vector<std::byte>& bytes, double value) const;

  NumberType type_;
  std::uint64_t lanes_;  ///< the values that a thread has in each chain, all alike
  Kernel const& kernel_;
  Grid grid_;
  std::array<Starts, 2> starts_{};  ///< threads take turns with them
  std::vector<std::byte> numbers_;
};

}  // namespace ferry::suites
