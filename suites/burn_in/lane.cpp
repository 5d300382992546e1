#include "suites/burn_in/lane.hpp"

#include <algorithm>
#include <utility>

#include "base/thrown.hpp"
#include "device/drain.hpp"

namespace ferry::suites {

void BurnLane::warm_up() {
  DrainOnError const draining(burner_->queue());
  burner_->burn(0);
}

void BurnLane::start(Steps steps, Instant origin) {
  round_started_ = steady_now();
  thread_ = std::jthread([=, this](std::stop_token const& stop) { run(stop, steps, origin); });
}

void BurnLane::rest_until(Instant end) {
  {
    std::scoped_lock const lock(mutex_);
    round_started_ = std::max(round_started_, end);
  }
  std::this_thread::sleep_for(end - steady_now());
}

void BurnLane::run(std::stop_token const& stop, Steps steps, Instant origin) {
  std::string failure;
  try {
    DrainOnError const draining(burner_->queue());
    for (std::uint64_t round = 1; !stop.stop_requested(); ++round) {
      rest_until(origin + std::chrono::duration_cast<Instant>(steps.end_of_rest(steady_now() - origin)));
      auto const amount = burner_->burn(round);
      std::scoped_lock const lock(mutex_);
      auto const now = steady_now();
      auto& progress = state_.progress;
      ++progress.rounds;
      progress.amount += amount;
      progress.longest_round = std::max<Seconds>(progress.longest_round, now - round_started_);
      round_started_ = now;
    }
    burner_->finish();
  } catch (...) {
    failure = describe_thrown();
  }
  std::scoped_lock const lock(mutex_);
  auto& longest = state_.progress.longest_round;
  longest = std::max<Seconds>(longest, steady_now() - round_started_);
  state_.failure = failure;
  state_.ended = true;
}

BurnLane::State BurnLane::take_state() {
  std::scoped_lock const lock(mutex_);
  auto state = state_;
  state_.progress = {};
  auto& longest = state.progress.longest_round;
  if (!state.ended) longest = std::max<Seconds>(longest, steady_now() - round_started_);
  return state;
}

}  // namespace ferry::suites
