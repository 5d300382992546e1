#include "suites/burn_in/periods.hpp"

#include <algorithm>
#include <cmath>

namespace ferry::suites {
namespace {

void extend(Period& period, Seconds start, Period const& next) {
  for (auto const& [load, more] : next.loads) {
    auto& progress = period.loads[load];
    progress.rounds += more.rounds;
    progress.amount += more.amount;
  }
  keep_longest_rounds(period, next);
  auto const share_of_next = (next.end - period.end) / (next.end - start);
  for (auto const& [sensor, value] : next.sensors) {
    auto& mean = period.sensors.try_emplace(sensor, value).first->second;
    mean = std::lerp(mean, value, share_of_next);
  }
  for (auto const& cause : next.throttling) {
    if (std::ranges::count(period.throttling, cause) == 0) period.throttling.push_back(cause);
  }
  period.end = next.end;
  period.rest += next.rest;
}

Seconds start_of_last(std::vector<Period> const& periods) {
  return periods.size() < 2 ? Seconds{} : periods[periods.size() - 2].end;
}

void halve(std::vector<Period>& periods) {
  std::vector<Period> fewer;
  for (std::size_t i = 0; i < periods.size(); ++i) {
    if (i % 2 == 0) {
      fewer.push_back(std::move(periods[i]));
    } else {
      extend(fewer.back(), start_of_last(fewer), periods[i]);
    }
  }
  periods = std::move(fewer);
}

}  // namespace

void keep_longest_rounds(Period& period, Period const& other) {
  for (auto const& [load, progress] : other.loads) {
    auto& longest = period.loads[load].longest_round;
    longest = std::max(longest, progress.longest_round);
  }
}

void append_period(std::vector<Period>& periods, Period const& next) {
  if (periods.size() >= 2) {
    auto const start = start_of_last(periods);
    auto const usual_length = start / (periods.size() - 1);
    // Half of the next one must fit.
    auto const middle = (periods.back().end + next.end) / 2;
    if (middle - start < usual_length) return extend(periods.back(), start, next);
  }
  if (periods.size() == most_periods) halve(periods);
  periods.push_back(next);
}

}  // namespace ferry::suites
