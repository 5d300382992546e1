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

  /// What a helper says when it returns.
  enum class Helped { some, none, enough };
  using Help = std::function<Helped(unsigned thread)>;

  /// Calls `lead` here. Until that returns, the threads 1 to `count - 1` each call `help`, again and again until it
  /// says `enough`. After `none` they offer their CPU to others.
  ///
  /// It then waits only for those that are in `help`, since one that has no CPU may get none for milliseconds. It
  /// rethrows the first exception. One call at a time.
  void run_with_help(unsigned count, std::function<void()> const& lead, Help const& help);

  /// The same, where each thread is needed: it calls `job(0)` here, and each of the others once.
  void run(unsigned count, std::function<void(unsigned)> const& job);

  /// Calls `job` with every index below `items`, shared out among at most `count` threads. After an exception no
  /// further item starts.
  void for_each(unsigned count, std::uint64_t items, std::function<void(std::uint64_t)> const& job);

  /// Whether the calling helper is on the CPU where the last job was started. Linux stacks them there when every CPU is
  /// busy, as while OpenMP's threads spin after a loop.
  [[nodiscard]] bool is_in_leaders_way() const;

 private:
  void serve(unsigned index, std::uint32_t seen);
  void help_in(std::uint32_t round, unsigned index);
  void note_error();

  std::chrono::microseconds linger_{};
  Help const* help_ = nullptr;
  std::atomic<std::uint32_t> round_ = 0;       ///< counts jobs in its high half; the low half is the thread count
  std::atomic<std::uint32_t> open_round_ = 0;  ///< the one that threads may enter, or 0
  std::atomic<std::uint32_t> busy_ = 0;
  std::atomic<int> leaders_cpu_ = -1;
  std::mutex error_mutex_;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace ferry
