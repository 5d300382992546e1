#include "suites/burn_in/steps.hpp"

#include <algorithm>
#include <cmath>

namespace ferry::suites {
namespace {

// A series is a few times a load and a rest. They take under a hundredth of the time, so the chip stays hot.
constexpr Seconds between_series{240};
constexpr double rests_in_series = 6;
constexpr Seconds load_time{0.3};
constexpr Seconds rest_time{0.3};
constexpr Seconds step_time = load_time + rest_time;

}  // namespace

/// At least as long a time as the steps take is left for the steady load after them.
int Steps::rests_in(double series) const {
  return static_cast<int>(std::clamp((duration_ - series * between_series) / 2 / step_time, 0.0, rests_in_series));
}

Seconds Steps::end_of_rest(Seconds elapsed) const {
  auto const series = std::floor(elapsed / between_series);
  auto const step = std::floor((elapsed - series * between_series) / step_time);
  auto const start = series * between_series + step * step_time;
  return step < rests_in(series) && elapsed >= start + load_time ? start + step_time : elapsed;
}

Seconds Steps::rest_until(Seconds elapsed) const {
  Seconds rest{};
  for (double series = 0; series * between_series < elapsed; ++series) {
    for (int step = 0; step < rests_in(series); ++step) {
      auto const start = series * between_series + step * step_time + load_time;
      rest += std::clamp(elapsed - start, Seconds{}, rest_time);
    }
  }
  return rest;
}

}  // namespace ferry::suites
