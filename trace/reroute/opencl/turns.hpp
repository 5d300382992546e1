#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "inside/opencl/layer.hpp"

namespace ferry::trace {

/// A copy is one command, and Transfer makes it many. This keeps other threads' commands from coming between them.
class QueueTurns {
 public:
  /// Several queues may share one.
  static QueueTurns& of(cl_command_queue queue);

  /// Makes one of the program's calls that queue a command.
  template <typename Call>
  auto enqueue(Call const& call) {
    if (holds_a_turn) return call();
    std::shared_lock const lock(mutex_);
    Holding const holding;
    auto const result = call();
    ++commands_;
    return result;
  }

  /// Waits for the queue's work, and then makes `call` while no other thread may add to it. Returns false without
  /// making it if another thread has done so meanwhile: that command may wait for one that would be kept out.
  template <typename Call>
  bool alone_in(cl_command_queue queue, Call const& call) {
    auto const before = commands_.load();
    if (holds_a_turn || below().clFinish(queue) != CL_SUCCESS) return false;
    std::unique_lock const lock(mutex_, std::try_to_lock);
    if (!lock || commands_ != before) return false;
    Holding const holding;
    return call();
  }

 private:
  /// A driver may run the program's callbacks within a call, and those may queue commands.
  static inline thread_local bool holds_a_turn = false;

  struct Holding {
    Holding() { holds_a_turn = true; }
    Holding(Holding const&) = delete;
    ~Holding() { holds_a_turn = false; }
  };

  std::shared_mutex mutex_;
  std::atomic<std::uint64_t> commands_ = 0;
};

/// Sets every call that queues a command, so that it takes its turn. One that is set already is then made in its turn.
void take_turns(cl_icd_dispatch& calls);

}  // namespace ferry::trace
