#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "transfer/crew.hpp"
#include "transfer/packing.hpp"
#include "transfer/tuning.hpp"

namespace ferry {

/// The host's half of a pipeline: `size` bytes, cut into shares that threads copy to or from a ring.
///
/// Share `n` passes through slot `n % slots()` of the ring. One thread, the leader, says how far the others may go.
class Shares {
 public:
  Shares(Tuning const& tuning, View ring, std::uint64_t size, Crew const& crew, HostCopy const& copy);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  /// The most shares in one call to the driver.
  [[nodiscard]] std::uint64_t longest_chunk() const { return longest_chunk_; }

  /// Where the `number` shares from `first` on lie in the ring.
  [[nodiscard]] View in_ring(std::uint64_t first, std::uint64_t number) const;
  /// In the packed data.
  [[nodiscard]] std::uint64_t position_of(std::uint64_t share) const { return share * share_bytes_; }

  /// Runs `lead` on this thread, while others copy shares. Returns when all have stopped.
  void copy_on_threads(std::function<void()> const& lead);
  /// Whether a thread has thrown, after which `lead` must return.
  [[nodiscard]] bool failed() const { return failed_; }
  /// Copies the next share, and returns false if none is allowed yet.
  bool copy_next();

  // For the leader alone.
  void allow_below(std::uint64_t end);
  /// How many shares have been copied, without a gap.
  std::uint64_t copied();

 private:
  [[nodiscard]] std::uint64_t bytes_in(std::uint64_t first, std::uint64_t number) const;
  [[nodiscard]] bool link_reads_soon(std::uint64_t share) const;
  [[nodiscard]] bool is_crowded_out(unsigned thread) const;
  bool fault_pages_in();
  void help(unsigned thread);
  void wake_helpers();

  View ring_;
  std::uint64_t size_;
  HostCopy const& copy_;
  Crew crew_;
  unsigned most_threads_;
  std::uint64_t share_bytes_;
  std::uint64_t count_;
  std::uint64_t slots_;
  std::uint64_t longest_chunk_;
  std::uint64_t cached_;                            ///< the shares that the threads' own caches hold
  std::vector<std::atomic<std::uint64_t>> filled_;  ///< for each slot, one more than the latest share copied there

  // Apart, so that writing one doesn't take the others' cache line from the threads that read it.
  alignas(64) std::uint64_t copied_ = 0;
  alignas(64) std::atomic<std::uint64_t> claimed_ = 0;
  std::atomic<std::uint64_t> allowed_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<std::uint32_t> news_ = 0;  ///< counts changes of those two, for helpers that sleep
};

}  // namespace ferry
