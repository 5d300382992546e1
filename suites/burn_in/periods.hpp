#pragma once

#include <vector>

#include <ferry/burn_in.hpp>

namespace ferry::suites {

inline constexpr std::size_t most_periods = 240;

/// Adds a period that follows the others. Where there are too many, neighbours become one, so that they stay alike in
/// length and their memory doesn't grow. No count and no longest round is lost.
void append_period(std::vector<Period>& periods, Period const& next);
void keep_longest_rounds(Period& period, Period const& other);

}  // namespace ferry::suites
