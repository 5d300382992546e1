#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/matrix_results.hpp"

namespace ferry::suites {

/// How numbers of a type lie in memory.
struct NumberFormat {
  std::uint64_t bytes;
  unsigned exponent_bits;  ///< 0 for whole numbers
  unsigned fraction_bits;  ///< those that count

  /// Any bits.
  [[nodiscard]] double read(std::byte const* number) const;
};

/// To the nearest, and at a tie to the even one. `value` is not too large.
std::uint16_t rounded_to_half(double value);

NumberFormat operand_format(MatrixType type);
NumberFormat sum_format(MatrixType type);

/// Two matrices, and the host's own product of them. Their numbers are normally distributed, as a model's are.
class Operands {
 public:
  struct Size {
    std::uint64_t rows;     ///< of the left one
    std::uint64_t columns;  ///< of the right one
    std::uint64_t depth;    ///< the numbers in each of those
  };

  Operands(MatrixType type, MatrixData data, Size size, std::uint64_t seed);

  /// The rows, and then the columns.
  [[nodiscard]] std::span<std::byte const> bytes() const { return bytes_; }
  [[nodiscard]] Size size() const { return size_; }

  /// What is wrong with that element of the product, or nothing. It may be off by the share `precision` of its own
  /// size and its terms', since matrix units round in ways of their own.
  [[nodiscard]] std::optional<std::string> fault_in(std::uint64_t row, std::uint64_t column, double found,
                                                    double precision) const;

 private:
  struct Answer {
    double value;
    double size_of_terms;
  };

  Size size_;
  std::vector<std::byte> bytes_;
  std::vector<Answer> answers_;
};

}  // namespace ferry::suites
