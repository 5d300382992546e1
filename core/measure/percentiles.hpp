#pragma once

#include <vector>

#include <ferry/results.hpp>

namespace ferry {

/// Percentiles of the samples, and an interval from the repetitions' medians.
Times summarise(std::vector<Nanoseconds> samples, std::vector<Nanoseconds> const& repetitions);

}  // namespace ferry
