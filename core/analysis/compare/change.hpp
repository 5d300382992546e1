#pragma once

#include <ferry/comparison.hpp>

#include "results/query.hpp"

namespace ferry {

/// Judges one row, from its measured result in each run of the two sides. `rows` is the number of rows that are
/// judged together, for which significance is corrected. `own_shift` is from `shifts_beyond_drift`.
Estimate estimate_change(Results const& a, Results const& b, double threshold, std::size_t rows, double own_shift);

/// Of Student's t, with `risk` shared by its two tails.
double critical_value(double freedom, double risk);

/// The logarithm of the time for a byte, or of a latency, averaged over the runs. Nothing where a time is 0.
std::optional<double> mean_log_cost(Results const& runs);

}  // namespace ferry
