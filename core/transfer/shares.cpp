#include "transfer/shares.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/spin.hpp"

namespace ferry {
namespace {

/// Several shares a thread, so that one that wakes late or runs slowly holds nobody up.
std::uint64_t share_bytes_for(Tuning const& tuning, std::uint64_t size, unsigned threads) {
  auto const wanted = std::max(size / threads / 8, 16 * KiB);
  return std::min(std::bit_floor(wanted), tuning.share_bytes);
}

}  // namespace

Shares::Shares(Tuning const& tuning, View ring, std::uint64_t size, Crew const& crew, HostCopy const& copy)
    : ring_(ring),
      size_(size),
      copy_(copy),
      crew_(crew),
      most_threads_(tuning.most_threads),
      share_bytes_(share_bytes_for(tuning, size, crew.threads)),
      count_(divide_up(size, share_bytes_)),
      slots_(std::min(ring.size / share_bytes_, count_)),
      longest_chunk_(std::max<std::uint64_t>(1, tuning.chunk_bytes / share_bytes_)),
      cached_(tuning.cached_bytes / share_bytes_),
      filled_(slots_) {}

std::uint64_t Shares::bytes_in(std::uint64_t first, std::uint64_t number) const {
  return std::min(number * share_bytes_, size_ - first * share_bytes_);
}

View Shares::in_ring(std::uint64_t first, std::uint64_t number) const {
  return ring_.slice(first % slots_ * share_bytes_, bytes_in(first, number));
}

void Shares::allow_below(std::uint64_t end) {
  allowed_ = std::min(end, count_);
  wake_helpers();
}

void Shares::wake_helpers() {
  ++news_;
  news_.notify_all();
}

std::uint64_t Shares::copied() {
  while (copied_ < count_ && filled_[copied_ % slots_] > copied_) ++copied_;
  return copied_;
}

bool Shares::link_reads_soon(std::uint64_t share) const {
  // The link has reached the share one lap behind the last that is allowed.
  bool const link_is_close_behind = share + slots_ < allowed_ + cached_;
  bool const among_the_last = share + cached_ >= count_;
  return (link_is_close_behind && !crew_.through_cache) || among_the_last;
}

bool Shares::copy_next() {
  auto share = claimed_.load();
  do {
    if (share >= allowed_) return false;
  } while (!claimed_.compare_exchange_weak(share, share + 1));

  auto const slot = in_ring(share, 1);
  copy_({.position = position_of(share), .slot = {slot.data(), slot.size}, .read_soon = link_reads_soon(share)});
  filled_[share % slots_] = share + 1;
  return true;
}

bool Shares::is_crowded_out(unsigned thread) const {
  auto const running = crew_.running.load();
  return running > 1 && thread >= most_threads_ / running;
}

bool Shares::fault_pages_in() {
  return crew_.new_pages != nullptr && crew_.new_pages->fault_ahead_of(position_of(claimed_));
}

void Shares::help(unsigned thread) {
  Spin spin;
  for (auto seen = news_.load(); claimed_ < count_ && !failed_; seen = news_.load()) {
    if (is_crowded_out(thread)) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    } else if (fault_pages_in() || copy_next()) {
      spin = {};
    } else if (spin.is_long()) {
      // The copy is behind earlier work, or waits for a disk.
      news_.wait(seen);
    } else {
      spin.pause();
    }
  }
}

void Shares::copy_on_threads(std::function<void()> const& lead) {
  ++crew_.running;
  Scope const counted(nullptr, [&](void*) { --crew_.running; });
  crew_.workers.run(crew_.threads, [&](unsigned thread) {
    try {
      if (thread == 0) {
        lead();
        // One may have gone to sleep just as the last share was claimed.
        wake_helpers();
      } else {
        help(thread);
      }
    } catch (...) {
      failed_ = true;
      wake_helpers();
      throw;
    }
  });
}

}  // namespace ferry
