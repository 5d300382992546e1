#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include <ferry/self_test.hpp>

namespace ferry::suites {

/// Where and when a team of threads started and ended, as backends/kernels/marks.cl writes it over poison.
struct Marks {
  struct Mark {
    std::uint64_t unit;
    std::uint64_t cycles;
    std::uint64_t nanoseconds;
  };

  Mark start;
  Mark end;

  [[nodiscard]] bool are_known() const { return start.cycles != ~std::uint64_t{0}; }
};

/// The best that each compute unit has done, over some launches. Another process only ever slows one.
class UnitPaces {
 public:
  /// Of one launch, in which each team did that many operations.
  void add(std::span<Marks const> marks, std::uint64_t operations);

  /// On which any team ran.
  [[nodiscard]] std::uint64_t units() const { return best_.size(); }
  /// Nothing where the kernel can't count cycles.
  [[nodiscard]] std::optional<CountedPace> summary() const;

 private:
  struct Pace {
    double per_cycle = 0;
    double clock_mhz = 0;
  };

  std::map<std::uint64_t, Pace> best_;
};

}  // namespace ferry::suites
