#pragma once

#include <string>
#include <vector>

#include <ferry/results.hpp>

#include "report/document.hpp"
#include "report/names.hpp"
#include "results/describe.hpp"

namespace ferry {

double in_unit(double gb_per_s, RateUnit unit);
/// The number alone.
std::string format_rate(double gb_per_s, RateUnit unit);
/// The interval's half-width, "±0.4%", or nothing.
std::string format_spread(Result const& result);
/// The rate with its unit, or else the time.
std::string headline(Result const& result, RateUnit unit, double time_scale = 1);
/// Labels and values of what else is worth reading: lanes, overlap, traffic, a case's own metrics.
std::vector<std::pair<std::string, std::string>> further_figures(Result const& result, RateUnit unit);

/// What is known of its link, its NUMA node and what disturbs it. It may be empty.
std::string describe_place(DeviceInfo const& device);
doc::Tone tone_of(Verdict verdict);
}  // namespace ferry
