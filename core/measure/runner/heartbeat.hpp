#pragma once

#include <atomic>
#include <cstdint>

namespace ferry {

/// A sign of life, cheap enough to give at every sample. A count that stands still means that an operation hangs.
class Heartbeat {
 public:
  /// Beats from several threads may merge, which still changes the count.
  void beat() { count_.store(count() + 1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t count() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace ferry
