#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

#include <ferry/queue.hpp>

#include "measure/runner/heartbeat.hpp"

namespace ferry {

/// Watches a program from a thread of its own, since one that is stuck in a driver can do nothing.
///
/// Create it before a driver starts any thread: those inherit its blocking of SIGINT, SIGTERM and SIGHUP.
class Supervisor {
 public:
  /// All run on the supervisor's thread. The first two return the exit code with which the process then ends.
  struct Reactions {
    std::function<int(int signal)> to_signal;
    std::function<int()> to_hang;
    std::function<void()> to_time_passing = [] {};
  };

  Supervisor(Heartbeat const& heartbeat, Seconds timeout, Reactions reactions);
  Supervisor(Supervisor const&) = delete;
  ~Supervisor();

  /// Until the scope ends, silence is no hang: writing to a pipe or a slow disk may take any time.
  [[nodiscard]] Scope suspend_timeout();

 private:
  void watch(std::stop_token const& stop);

  Heartbeat const& heartbeat_;
  Seconds timeout_;
  Reactions reactions_;
  sigset_t signals_{};
  sigset_t old_mask_{};
  std::atomic<int> suspensions_ = 0;
  std::jthread thread_;
};

}  // namespace ferry
