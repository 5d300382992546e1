#include "measure/runner/pace.hpp"

#include <algorithm>

#include "measure/percentiles.hpp"
#include "results/statistics.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t fewest_repetitions = 3;
constexpr std::uint64_t usual_repetitions = 10;
constexpr std::uint64_t most_repetitions = 20;
/// Bounds the memory, and the work where time stands still.
constexpr std::uint64_t most_in_repetition = 100'000;

}  // namespace

Nanoseconds Pace::slice() const { return sampling_.max_time / most_repetitions; }

std::uint64_t Pace::certain_repetitions() const {
  return sampling_.iterations ? std::min(*sampling_.iterations, usual_repetitions) : fewest_repetitions;
}

std::uint64_t Pace::share_of(std::uint64_t total) const {
  auto const parts = certain_repetitions();
  return repetition_ >= parts ? 0 : total / parts + (repetition_ < total % parts ? 1 : 0);
}

void Pace::begin_repetition() {
  warm_ = false;
  warmups_ = samples_ = 0;
  quota_ = share_of(sampling_.iterations.value_or(0));
}

bool Pace::wants_warmup(Instant now) {
  if (warm_) return false;
  if (warmups_ == 0) started_ = now;
  if (warmups_ != 0) estimate_ = Nanoseconds(now - started_) / warmups_;

  if (sampling_.warmup_iterations) {
    warm_ = warmups_ == share_of(*sampling_.warmup_iterations);
  } else if (repetition_ == 0) {
    // Long enough for an idle GPU to raise its clocks and its link.
    warm_ = warmups_ != 0 && (now - started_ >= 2 * slice() || warmups_ == most_in_repetition);
  } else {
    // Other cases have run since. What they left in the caches is nothing to a sample that outlasts a slice.
    warm_ = estimate_ > slice() || (warmups_ != 0 && now - started_ >= slice() / 10) || warmups_ == most_in_repetition;
  }
  if (warm_) started_ = now;
  ++warmups_;
  return !warm_;
}

bool Pace::has_room(std::uint64_t samples, Instant now) const {
  if (sampling_.iterations) return samples_ + samples <= quota_;
  if (samples_ + samples > most_in_repetition) return false;
  return now - started_ + estimate_ * (static_cast<double>(samples) - 0.5) < slice();
}

void Pace::count_sample(Instant ended) {
  ++samples_;
  ended_ = ended;
}

void Pace::end_repetition() {
  spent_ += ended_ - started_;
  estimate_ = Nanoseconds(ended_ - started_) / samples_;
  ++repetition_;
}

bool Pace::done(std::vector<Nanoseconds> const& medians) const {
  if (repetition_ < certain_repetitions()) return false;
  if (sampling_.iterations || repetition_ == most_repetitions) return true;
  // An interval is worth some overtime, but not without end.
  if (spent_ >= sampling_.max_time * (repetition_ < fewest_for_interval ? 3 : 1)) return true;
  if (repetition_ < usual_repetitions) return false;

  auto const times = summarise(medians, medians);
  return times.interval && (times.interval->high - times.interval->low) / 2 <= times.p50 * sampling_.precision;
}

}  // namespace ferry
