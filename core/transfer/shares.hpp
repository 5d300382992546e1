#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "transfer/pipeline.hpp"

namespace ferry {

/// The host's half of a pipeline: its bytes, cut into shares that threads copy to or from the ring.
///
/// Share `n` passes through slot `n % slots()` of the ring. The threads go as far as the link's count allows, and raise
/// their own.
class Shares {
 public:
  Shares(Pipeline const& pipeline, ShareCounts& counts, HostCopy const& copy);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  [[nodiscard]] std::uint64_t share_bytes() const { return share_bytes_; }
  /// How many lie side by side in the ring, from `first` on.
  [[nodiscard]] std::uint64_t unbroken_from(std::uint64_t first) const;

  /// Where the `number` shares from `first` on lie in the ring.
  [[nodiscard]] View in_ring(std::uint64_t first, std::uint64_t number) const;
  /// In the packed data.
  [[nodiscard]] std::uint64_t position_of(std::uint64_t share) const { return share * share_bytes_; }

  /// Runs `lead` on this thread, while the others copy shares. Returns when all have ended.
  void copy_on_threads(unsigned threads, std::function<void()> const& lead);
  /// Copies the next share, and returns false if none is allowed yet.
  bool copy_next();
  /// Ends the threads' work, as an exception does. Once no thread uses the ring, all shares count as copied, so that
  /// the link waits for none.
  void stop();
  /// Then `lead` must return.
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  class RingUse;

  [[nodiscard]] std::uint64_t bytes_in(std::uint64_t first, std::uint64_t number) const;
  [[nodiscard]] std::uint64_t allowed() const;
  [[nodiscard]] bool link_reads_soon(std::uint64_t share) const;
  [[nodiscard]] bool is_crowded_out(unsigned thread) const;
  bool fault_pages_in();
  bool claim_and_copy();
  void count_as_copied(std::uint64_t share);
  Workers::Helped help(unsigned thread);

  Pipeline const& pipeline_;
  ShareCounts& counts_;
  HostCopy const& copy_;
  std::uint64_t share_bytes_;
  std::uint64_t count_;
  std::uint64_t slots_;
  std::uint64_t cached_;                            ///< the shares that the threads' own caches hold
  std::vector<std::atomic<std::uint64_t>> filled_;  ///< for each slot, one more than the latest share copied there

  // Apart, so that writing it doesn't take the others' cache line from the threads that read it.
  alignas(64) std::atomic<std::uint64_t> claimed_ = 0;
  std::atomic<bool> stopped_ = false;
  alignas(64) std::atomic<unsigned> ring_users_ = 0;
};

}  // namespace ferry
