#pragma once

#include "operands.hpp"
#include "suites/units/unit_work.hpp"

namespace ferry::suites {

/// Ferry's kernel for a device's matrix units, in one type. It is the host's side of backends/kernels/matrix.
class OwnProducts final : public UnitWork {
 public:
  /// Throws Unsupported if it has no instruction for the device and type.
  OwnProducts(Device& device, Queue& queue, MatrixType type, MatrixData data = MatrixData::random);

  void renew(std::uint64_t seed) override;
  [[nodiscard]] View operands() const override;
  [[nodiscard]] std::uint64_t operations(std::uint64_t rounds) const override;
  [[nodiscard]] bool is_lower_bound() const override { return is_lower_bound_; }
  void launch(Queue& queue, View operands, View output, std::uint64_t rounds) const override;
  void check(Output output, std::uint64_t rounds) const override;

 private:
  /// As the kernel matrix_shape writes it.
  struct Shape {
    std::uint32_t team;
    std::uint32_t rows;
    std::uint32_t columns;
    std::uint32_t row_bytes;
    std::uint32_t passes;
    std::uint32_t shared_bytes;
    std::uint32_t divisor;             ///< the device takes each operand for that much less
    std::uint32_t compute_capability;  ///< of the NVIDIA GPUs whose instructions it uses, or else 0
  };

  void read_shape(Device& device, Queue& queue, Kernel const& kernel);
  [[nodiscard]] Operands::Size size() const;
  [[nodiscard]] std::uint64_t teams() const override { return grid_.groups * grid_.block / shape_.team; }
  /// The answers are the first team's sums of the last round, and then every thread's digest of all rounds.
  [[nodiscard]] std::uint64_t answer_bytes() const override { return sum_bytes() + 4 * teams() * shape_.team; }
  [[nodiscard]] std::uint64_t sum_bytes() const { return places_.size() * sum_format(type_).bytes; }

  void check_agreement(std::span<std::uint32_t const> digests, Output output) const;
  void check_sums(std::span<std::byte const> sums) const;
  void check_rounds(std::span<std::uint32_t const> words, std::span<std::uint32_t const> digests,
                    std::uint64_t rounds) const;

  MatrixType type_;
  MatrixData data_;
  Kernel const& kernel_;
  Grid grid_;
  Shape shape_{};
  std::vector<std::uint32_t> places_;  ///< in the product, row by row, of each of a team's sums
  bool is_lower_bound_ = false;
  std::optional<Operands> operands_;
};

}  // namespace ferry::suites
