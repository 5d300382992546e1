#pragma once

#include <functional>
#include <string>
#include <vector>

#include <ferry/queue.hpp>

namespace ferry::bench {

/// One run of a contender, which gives its time in nanoseconds or some other figure.
using Contender = std::function<double()>;
/// A figure for each round.
using Figures = std::vector<double>;

/// Runs each contender once a round, in a seeded order that changes, after one round that doesn't count.
std::vector<Figures> alternate(std::vector<Contender> const& contenders, std::size_t rounds);

/// The median of the rounds' ratios, with its 95% interval: "1.002 (0.997 to 1.010)".
std::string ratio(Figures const& numerator, Figures const& denominator);
/// The median.
std::string typical_time(Figures const& times);
std::string typical_rate(std::uint64_t bytes, Figures const& times);

/// The median of `count` timed calls.
double time_calls(std::size_t count, std::function<void()> const& call);

}  // namespace ferry::bench
