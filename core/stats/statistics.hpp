#pragma once

#include <optional>
#include <span>
#include <vector>

#include <ferry/results.hpp>

namespace ferry {

/// Linear interpolation between the closest ranks. `sorted` is not empty.
template <typename T>
T quantile(std::span<T const> sorted, double fraction) {
  auto const rank = fraction * static_cast<double>(sorted.size() - 1);
  auto const below = static_cast<std::size_t>(rank);
  if (below + 1 >= sorted.size()) return sorted.back();
  return sorted[below] + (sorted[below + 1] - sorted[below]) * (rank - static_cast<double>(below));
}

double median(std::vector<double> values);
Nanoseconds median(std::vector<Nanoseconds> values);

/// The fewest independent values whose extremes bound their median with 95% confidence.
inline constexpr std::size_t fewest_for_interval = 6;

/// At least 95% confidence for the median of independent values, whatever their distribution.
std::optional<Interval<double>> median_interval(std::vector<double> values);

/// Percentiles of the samples, and an interval from the repetitions' medians.
Times summarise(std::vector<Nanoseconds> samples, std::vector<Nanoseconds> const& repetitions);

struct Ratio {
  double value = 1;
  std::optional<Interval<double>> interval;
};

/// `b`'s median time over `a`'s, with 95% confidence from their repetitions. Both have figures.
Ratio time_ratio(Result const& a, Result const& b);

}  // namespace ferry
