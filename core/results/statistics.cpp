#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/binomial.hpp>

#include "results/query.hpp"

namespace ferry {
namespace {

template <typename T>
T median_of(std::vector<T>& values) {
  auto const upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

}  // namespace

double median(std::vector<double> values) { return median_of(values); }
Nanoseconds median(std::vector<Nanoseconds> values) { return median_of(values); }

std::optional<Interval<double>> median_interval(std::vector<double> values) {
  if (values.size() < fewest_for_interval) return std::nullopt;
  std::ranges::sort(values);
  // The number of values below the true median is binomial: drop as many from each end as 2.5% allows.
  boost::math::binomial const below(static_cast<double>(values.size()), 0.5);
  std::size_t dropped = 0;
  while (cdf(below, static_cast<double>(dropped + 1)) <= 0.025) ++dropped;
  return Interval<double>{values[dropped], values[values.size() - 1 - dropped]};
}

bool took_turns(Result const& a, Result const& b) { return metric_or_zero(a, "batch") == metric_or_zero(b, "batch"); }

Ratio time_ratio(Result const& a, Result const& b) {
  Ratio ratio{.value = b.time.value().p50 / a.time.value().p50, .interval = {}};
  if (std::min(a.repetitions.size(), b.repetitions.size()) < fewest_for_interval || !took_turns(a, b)) return ratio;

  // The Hodges-Lehmann interval: ranks of all pairwise ratios, at Mann and Whitney's critical value.
  std::vector<double> pairs;
  for (auto const first : a.repetitions) {
    for (auto const second : b.repetitions) pairs.push_back(second / first);
  }
  std::ranges::sort(pairs);
  auto const count = static_cast<double>(pairs.size());
  auto const deviation = std::sqrt(count * static_cast<double>(a.repetitions.size() + b.repetitions.size() + 1) / 12);
  auto const dropped = static_cast<std::size_t>(count / 2 - 1.96 * deviation - 0.5);
  ratio.interval = {std::min(pairs[dropped], ratio.value), std::max(pairs[pairs.size() - 1 - dropped], ratio.value)};
  return ratio;
}

}  // namespace ferry
