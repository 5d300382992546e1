#pragma once

#include <exception>

#include <ferry/error.hpp>
#include <ferry/queue.hpp>

namespace ferry {

/// Waits for queued work where an error is already on its way to the caller.
inline void drain(Queue& queue) {
  try {
    queue.finish();
  } catch (Error const&) {
    // The first error has the cause.
  }
}

/// Keeps an exception from freeing memory under queued work. Declare it after that memory.
class DrainOnError {
 public:
  explicit DrainOnError(Queue& queue) : queue_(queue) {}
  DrainOnError(DrainOnError const&) = delete;
  ~DrainOnError() {
    if (std::uncaught_exceptions() > earlier_) drain(queue_);
  }

 private:
  Queue& queue_;
  int earlier_ = std::uncaught_exceptions();
};

}  // namespace ferry
