#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "base/workers.hpp"
#include "transfer/tuning.hpp"

namespace ferry {

/// Fills or empties staging memory that stands for the bytes from `position` on. Several threads call it at once.
/// `soon` says that the link will read the bytes before they could leave this core's cache, which slows it by half.
using HostSide = std::function<void(std::uint64_t position, std::span<std::byte> staged, bool soon)>;

/// One transfer through a ring of pinned memory.
///
/// Threads copy small shares, in order, and the caller's thread alone talks to the driver. It sends whatever is ready
/// in one call, so the link starts after the first share and its calls grow long once it is the slower side.
class Pipeline {
 public:
  Pipeline(Tuning const& tuning, View ring, Queue& queue, View device, Direction direction, HostSide const& host);

  /// When it returns the host's side is done, though an upload's last calls may still be in the queue. `effort` is the
  /// number of bytes whose plain copy would take the host as long.
  void run(Workers& workers, std::uint64_t effort);

 private:
  struct Flight {
    std::unique_ptr<Marker> landed;
    std::uint64_t end;
  };

  void lead();
  void help();
  bool copy_share();
  bool send();
  [[nodiscard]] std::uint64_t next_chunk() const;

  Tuning const& tuning_;
  View ring_;
  Queue& queue_;
  View device_;
  bool upload_;
  HostSide const& host_;

  // All that follows counts shares.
  std::uint64_t share_bytes_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t slots_ = 0;
  std::uint64_t cached_ = 0;  ///< that the threads' own caches hold
  std::uint64_t copied_ = 0;  ///< by the host, without a gap
  std::uint64_t sent_ = 0;
  std::deque<Flight> flights_;
  std::vector<std::atomic<std::uint64_t>> finished_;  ///< for each slot, one more than its latest share

  alignas(64) std::atomic<std::uint64_t> claimed_ = 0;
  std::atomic<std::uint64_t> open_ = 0;  ///< the host may copy shares below this
  std::atomic<bool> failed_ = false;
};

}  // namespace ferry
