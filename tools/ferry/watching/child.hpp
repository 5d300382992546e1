#pragma once

#include <csignal>
#include <functional>
#include <optional>
#include <sys/types.h>

#include <ferry/units.hpp>

namespace ferry {

/// How a process ended.
struct ProcessEnd {
  int code = 0;    ///< as a shell has it
  int signal = 0;  ///< that killed it, or 0
};

/// Ends this process in the same way, or returns the code to exit with.
int end_as(ProcessEnd end);

/// A child that this process stands in for: it gets the signals that are sent here, and dies if this process is killed.
/// This process must have one thread. It keeps those signals blocked from then on.
class ChildProcess {
 public:
  /// Forks, and exits with what `body` returns. Signals are as they were when this program started.
  explicit ChildProcess(std::function<int()> const& body);

  /// Nothing if it is still running after `limit`.
  std::optional<ProcessEnd> wait_for(Seconds limit);
  ProcessEnd wait();
  /// Once it has ended: whether all the processes that it left behind end within `limit`.
  bool wait_for_descendants(Seconds limit);

  /// Whether this process has been told to terminate, or has lost its terminal.
  [[nodiscard]] bool told_to_stop() const { return told_to_stop_; }

 private:
  /// Returns whether any child is left.
  bool reap();
  void await_signal(Seconds limit);

  pid_t id_;
  std::optional<ProcessEnd> end_;
  bool told_to_stop_ = false;
};

/// Lets signals end this process again.
void stop_standing_in();

}  // namespace ferry
