#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ferry {

/// Threads that run one job together. They start when first needed, and sleep between jobs.
class Workers {
 public:
  Workers() = default;
  /// They stay awake for `linger` after a job, since waking them takes as long as a short job.
  explicit Workers(std::chrono::microseconds linger) : linger_(linger) {}
  ~Workers();

  /// Calls `job(0)` here and `job(1)` to `job(count - 1)` each on a thread of its own. Once all have returned, it
  /// rethrows the first exception. One call at a time.
  void run(unsigned count, std::function<void(unsigned)> const& job);

  /// Calls `job` with every index below `items`, shared out among at most `count` threads. After an exception no
  /// further item starts.
  void for_each(unsigned count, std::uint64_t items, std::function<void(std::uint64_t)> const& job);

 private:
  void serve(unsigned index, std::uint32_t seen);
  void attempt(unsigned index);

  std::chrono::microseconds linger_{};
  std::function<void(unsigned)> const* job_ = nullptr;
  std::atomic<std::uint32_t> round_ = 0;  ///< counts jobs in its high half; the low half is the thread count
  std::atomic<std::uint32_t> busy_ = 0;
  std::mutex error_mutex_;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace ferry
