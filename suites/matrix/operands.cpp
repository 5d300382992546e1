#include "operands.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include <fmt/format.h>

namespace ferry::suites {
namespace {

int bias_of(NumberFormat format) { return (1 << (format.exponent_bits - 1)) - 1; }

/// With those that don't count.
unsigned stored_fraction_bits(NumberFormat format) {
  return 8 * static_cast<unsigned>(format.bytes) - 1 - format.exponent_bits;
}

/// Cuts `value` off at the format's precision. Some units take subnormal numbers for zeros, so it gives none.
std::uint64_t float_bits(NumberFormat format, double value) {
  auto const bits = std::bit_cast<std::uint64_t>(value);
  auto const exponent = std::max(std::ilogb(value), 1 - bias_of(format)) + bias_of(format);
  auto const fraction = bits << 12U >> (64 - format.fraction_bits);
  auto const stored = stored_fraction_bits(format);
  auto const sign_and_exponent = bits >> 63U << format.exponent_bits | static_cast<std::uint64_t>(exponent);
  return sign_and_exponent << stored | fraction << (stored - format.fraction_bits);
}

std::vector<std::byte> random_numbers(NumberFormat format, std::uint64_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  std::vector<std::byte> bytes(count * format.bytes);
  for (std::uint64_t i = 0; i < count; ++i) {
    auto const bits = format.exponent_bits == 0 ? engine() : float_bits(format, normal(engine));
    std::memcpy(&bytes[i * format.bytes], &bits, format.bytes);
  }
  return bytes;
}

}  // namespace

std::uint16_t rounded_to_half(double value) {
  constexpr int least_exponent = -14;
  auto const exponent = value == 0 ? least_exponent : std::max(std::ilogb(value), least_exponent);
  auto const digits = std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
  auto const magnitude = static_cast<unsigned>((exponent - least_exponent) * 1024 + digits);
  return static_cast<std::uint16_t>((std::signbit(value) ? 0x8000U : 0U) | magnitude);
}

NumberFormat operand_format(MatrixType type) {
  switch (type) {
    case MatrixType::fp16:
      return {2, 5, 10};
    case MatrixType::bf16:
      return {2, 8, 7};
    case MatrixType::tf32:
      return {4, 8, 10};
    case MatrixType::fp8:
      return {1, 4, 3};
    case MatrixType::int8:
      return {1, 0, 0};
    default:
      return {8, 11, 52};
  }
}

NumberFormat sum_format(MatrixType type) {
  if (type == MatrixType::fp64) return operand_format(type);
  return type == MatrixType::int8 ? NumberFormat{4, 0, 0} : NumberFormat{4, 8, 23};
}

double NumberFormat::read(std::byte const* number) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, number, bytes);
  auto const unused = 64 - 8 * bytes;
  auto const with_sign = static_cast<std::int64_t>(bits << unused) >> unused;
  if (exponent_bits == 0) return static_cast<double>(with_sign);

  auto const stored = stored_fraction_bits(*this);
  auto const highest_exponent = (1 << exponent_bits) - 1;
  auto const exponent = static_cast<int>(bits >> stored) & highest_exponent;
  if (exponent == highest_exponent) return std::numeric_limits<double>::quiet_NaN();
  auto const leading_one = std::uint64_t{1} << stored;
  auto const digits = (bits & (leading_one - 1)) | (exponent == 0 ? 0 : leading_one);
  auto const scale = std::max(exponent, 1) - bias_of(*this) - static_cast<int>(stored);
  return std::ldexp(static_cast<double>(digits), scale) * (with_sign < 0 ? -1 : 1);
}

Operands::Operands(MatrixType type, MatrixData data, Size size, std::uint64_t seed) : size_(size) {
  auto const format = operand_format(type);
  auto const count = (size.rows + size.columns) * size.depth;
  bytes_ =
      data == MatrixData::zeros ? std::vector<std::byte>(count * format.bytes) : random_numbers(format, count, seed);

  std::vector<double> values(count);
  for (std::uint64_t i = 0; i < count; ++i) values[i] = format.read(&bytes_[i * format.bytes]);
  for (std::uint64_t row = 0; row < size.rows; ++row) {
    for (std::uint64_t column = 0; column < size.columns; ++column) {
      double sum = 0;
      double squares = 0;
      for (std::uint64_t i = 0; i < size.depth; ++i) {
        auto const term = values[row * size.depth + i] * values[(size.rows + column) * size.depth + i];
        sum += term;
        squares += term * term;
      }
      answers_.push_back({sum, std::sqrt(squares)});
    }
  }
}

std::optional<std::string> Operands::fault_in(std::uint64_t row, std::uint64_t column, double found,
                                              double precision) const {
  auto const [value, size_of_terms] = answers_.at(row * size_.columns + column);
  if (std::abs(found - value) <= precision * (std::abs(value) + size_of_terms)) return std::nullopt;
  return fmt::format("{:.9g}, where the host has {:.9g}", found, value);
}

}  // namespace ferry::suites
