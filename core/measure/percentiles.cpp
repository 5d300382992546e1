#include "measure/percentiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "results/statistics.hpp"

namespace ferry {

Times summarise(std::vector<Nanoseconds> samples, std::vector<Nanoseconds> const& repetitions) {
  // Interpolates between the closest ranks. It is asked in rising order, so each selection starts at the last.
  auto at = [&, first = samples.begin()](double fraction) mutable {
    auto const rank = fraction * static_cast<double>(samples.size() - 1);
    auto const below = samples.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(std::exchange(first, below), below, samples.end());
    if (below + 1 == samples.end()) return *below;
    return *below + (*std::min_element(below + 1, samples.end()) - *below) * (rank - std::floor(rank));
  };
  auto const mean = std::accumulate(samples.begin(), samples.end(), Nanoseconds{}) / samples.size();
  Times times{at(0), at(0.25), at(0.5), at(0.75), at(0.9), at(0.99), at(0.999), at(1), mean};

  std::vector<double> medians(repetitions.size());
  std::ranges::transform(repetitions, medians.begin(), &Nanoseconds::count);
  if (auto const interval = median_interval(medians)) {
    times.interval = {std::min(Nanoseconds(interval->low), times.p50),
                      std::max(Nanoseconds(interval->high), times.p50)};
  }
  return times;
}

}  // namespace ferry
