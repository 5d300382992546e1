#include "measure/freeze_watch.hpp"

#include <algorithm>
#include <condition_variable>

#include "base/lull.hpp"
#include "results/describe.hpp"

namespace ferry {
namespace {

constexpr std::chrono::milliseconds between_looks{50};
constexpr Seconds shortest_freeze{1};
constexpr std::size_t most_freezes = 20;
/// Of a CPU. A process that only waits uses far less.
constexpr double working_share = 0.05;

}  // namespace

FreezeWatch::FreezeWatch(RunState& state) : state_(state), beats_(state.heartbeat.count()) {
  thread_ = std::jthread([this](std::stop_token const& stop) {
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any sleep;
    while (!stop.stop_requested()) {
      sleep.wait_for(lock, stop, between_looks, [] { return false; });
      look();
    }
  });
}

FreezeWatch::~FreezeWatch() {
  thread_ = {};
  keep_freeze();
  std::scoped_lock const lock(state_.mutex);
  std::ranges::move(freezes_, std::back_inserter(state_.report.freezes));
}

bool FreezeWatch::waits_idly() const {
  return Lull::is_on(Lull::For::compiling) || std::ranges::any_of(state_.report.devices, [&](DeviceInfo const& device) {
           return device.kind == DeviceKind::cpu && (!state_.current || state_.current->device == device.id);
         });
}

void FreezeWatch::look() {
  Seconds const passed = steady_now() - last_look_;
  Seconds const worked = cpu_time(CLOCK_PROCESS_CPUTIME_ID) - cpu_time_;
  last_look_ = steady_now();
  cpu_time_ = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
  bool const has_beaten = std::exchange(beats_, state_.heartbeat.count()) != state_.heartbeat.count();

  // The run holds the lock while it writes its files, which may take any time.
  std::unique_lock const lock(state_.mutex, std::try_to_lock);
  if (!lock || Lull::is_on(Lull::For::starting)) return keep_freeze();
  bool const works = has_beaten || (waits_idly() && worked > working_share * passed);
  // If this thread was held up too, the whole process stood still, whatever it did before and after.
  bool const was_held_up = passed >= shortest_freeze;
  if (!works || was_held_up) {
    if (current_.length == Seconds{}) {
      auto const& result = state_.current;
      current_ = result ? Freeze{result->device, describe(*result)} : Freeze{"", state_.activity};
    }
    current_.length += passed;
  }
  if (works) keep_freeze();
}

void FreezeWatch::keep_freeze() {
  auto const freeze = std::exchange(current_, {});
  if (freeze.length >= shortest_freeze && freezes_.size() < most_freezes) freezes_.push_back(freeze);
}

}  // namespace ferry
