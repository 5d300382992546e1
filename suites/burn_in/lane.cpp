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

void BurnLane::start() {
  round_started_ = steady_now();
  thread_ = std::jthread([this](std::stop_token const& stop) { run(stop); });
}

void BurnLane::run(std::stop_token const& stop) {
  std::string failure;
  try {
    DrainOnError const draining(burner_->queue());
    for (std::uint64_t round = 1; !stop.stop_requested(); ++round) {
      auto const amount = burner_->burn(round);
      std::scoped_lock const lock(mutex_);
      auto const now = steady_now();
      auto& progress = state_.progress;
      ++progress.rounds;
      progress.amount += amount;
      progress.longest_round = std::max<Seconds>(progress.longest_round, now - round_started_);
      round_started_ = now;
    }
  } catch (...) {
    failure = describe_thrown();
  }
  std::scoped_lock const lock(mutex_);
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
