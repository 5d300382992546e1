#pragma once

#include <optional>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

double median(std::vector<double> values);
Nanoseconds median(std::vector<Nanoseconds> values);

/// The fewest independent values whose extremes bound their median with 95% confidence.
inline constexpr std::size_t fewest_for_interval = 6;

/// At least 95% confidence for the median of independent values, whatever their distribution.
std::optional<Interval<double>> median_interval(std::vector<double> values);

struct Ratio {
  double value = 1;
  std::optional<Interval<double>> interval;
};

/// Whether two results of one size and run were interleaved, so that drift hit both alike.
bool took_turns(Result const& a, Result const& b);

/// `b`'s median time over `a`'s, with 95% confidence from their repetitions if they took turns. Both have figures.
Ratio time_ratio(Result const& a, Result const& b);

}  // namespace ferry
