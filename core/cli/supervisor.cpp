#include "cli/supervisor.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/clock.hpp"

namespace ferry {
namespace {

constexpr std::chrono::milliseconds tick{25};

}  // namespace

Supervisor::Supervisor(Heartbeat const& heartbeat, Seconds timeout, Reactions reactions)
    : heartbeat_(heartbeat), timeout_(timeout), reactions_(std::move(reactions)) {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  // Under nohup it stays ignored.
  if (struct sigaction hangup{}; sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
    sigaddset(&signals_, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals_, &old_mask_);
  thread_ = std::jthread([this](std::stop_token const& stop) { watch(stop); });
}

Supervisor::~Supervisor() {
  thread_ = {};
  pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
}

Scope Supervisor::suspend_timeout() {
  ++suspensions_;
  return {this, [](Supervisor* self) { --self->suspensions_; }};
}

void Supervisor::watch(std::stop_token const& stop) {
  timespec const interval{0, std::chrono::nanoseconds(tick).count()};
  Seconds silence{};
  for (auto beats = heartbeat_.count(); !stop.stop_requested();) {
    auto const before = steady_now();
    // Exit handlers would call into the driver, and wait for it.
    if (int const signal = sigtimedwait(&signals_, nullptr, &interval); signal > 0) {
      std::_Exit(reactions_.to_signal(signal));
    }
    // Time that the whole process spent suspended, as after Ctrl-Z, doesn't count.
    silence += std::min<Seconds>(steady_now() - before, 4 * tick);
    if (heartbeat_.count() != beats || suspensions_ != 0) {
      beats = heartbeat_.count();
      silence = {};
    }
    if (silence > timeout_) std::_Exit(reactions_.to_hang());
    reactions_.to_time_passing();
  }
}

}  // namespace ferry
