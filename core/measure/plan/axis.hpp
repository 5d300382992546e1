#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <ferry/case.hpp>

namespace ferry {

inline constexpr std::size_t max_points = 100'000;

/// Reads a list of values and ranges ("1,4..16,1M..4M:+1M") in its order, without repeats. Names are not checked
/// against the axis's choices, which differ between cases. Throws UsageError.
std::vector<AxisValue> parse_values(Axis const& axis, std::string_view text);

/// Throws UsageError above `max_points`.
void limit_points(double count);

}  // namespace ferry
