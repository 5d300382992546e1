#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ferry::suites {

/// What memory holds, as a rule for each *place*: the number of eight bytes. backends/kernels/test_memory.cl has its
/// twin.
struct Pattern {
  enum class Kind : std::uint64_t {
    nothing,          ///< it is not checked, or not written
    by_address,       ///< it looks random, and no two places have the same
    plain,            ///< zeros
    walking,          ///< one bit, which moves on from place to place
    every_twentieth,  ///< ones in every twentieth pair of places, which must hold them already and is not written
  };

  Kind kind = Kind::nothing;
  std::uint64_t seed = 0;  ///< it is added to the place
  std::uint64_t flip = 0;  ///< these bits are the other way round

  [[nodiscard]] std::uint64_t at(std::uint64_t place) const;
  [[nodiscard]] Pattern inverted() const { return {kind, seed, ~flip}; }
  /// The place at which this, or its inverse, has that value. Nothing unless it goes by address and is below `places`.
  [[nodiscard]] std::optional<std::uint64_t> place_of(std::uint64_t value, std::uint64_t places) const;
};

/// Eight bytes that differ from their pattern.
struct WrongWord {
  std::uint64_t place;
  std::uint64_t wrong_bits;
  Pattern pattern;

  /// Of the first wrong byte.
  [[nodiscard]] std::uint64_t address() const;
  /// "at address 0x5a00003: bit 4 is 1, where 0 was written". The memory has that many bytes.
  [[nodiscard]] std::string describe(std::uint64_t bytes) const;
};

}  // namespace ferry::suites
