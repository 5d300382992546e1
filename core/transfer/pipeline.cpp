#include "transfer/pipeline.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/spin.hpp"

namespace ferry {
namespace {

/// One call on the link and two behind it, so that it stays busy while the leader copies a share.
constexpr std::size_t most_flights = 3;

}  // namespace

Pipeline::Pipeline(Tuning const& tuning, View ring, Queue& queue, View device, Direction direction,
                   HostSide const& host)
    : tuning_(tuning),
      ring_(ring),
      queue_(queue),
      device_(device),
      upload_(direction == Direction::upload),
      host_(host) {}

void Pipeline::run(Workers& workers, std::uint64_t effort) {
  auto const threads = std::clamp<std::uint64_t>(effort / tuning_.bytes_per_thread, 1, tuning_.threads);
  // Several shares a thread, so that one that wakes late or runs slowly holds nobody up.
  share_bytes_ = std::min(std::bit_floor(std::max(device_.size / threads / 8, 16 * KiB)), tuning_.share_bytes);
  total_ = divide_up(device_.size, share_bytes_);
  slots_ = std::min(ring_.size / share_bytes_, total_);
  cached_ = tuning_.cached_bytes / share_bytes_;
  finished_ = std::vector<std::atomic<std::uint64_t>>(slots_);
  if (upload_) {
    open_ = slots_;
  } else {
    // The link works while the threads wake.
    while (send()) {
    }
  }
  workers.run(static_cast<unsigned>(threads), [this](unsigned index) {
    try {
      index == 0 ? lead() : help();
    } catch (...) {
      failed_ = true;
      throw;
    }
  });
}

void Pipeline::help() {
  for (Spin spin; claimed_ < total_ && !failed_;) {
    if (!copy_share()) spin.pause();
  }
}

void Pipeline::lead() {
  for (Spin spin; (upload_ ? sent_ : copied_) < total_ && !failed_;) {
    while (copied_ < total_ && finished_[copied_ % slots_] > copied_) ++copied_;
    while (!flights_.empty() && flights_.front().landed->reached()) {
      open_ = std::min(total_, flights_.front().end + (upload_ ? slots_ : 0));
      flights_.pop_front();
    }
    if (!send() && !copy_share()) spin.pause();
  }
}

bool Pipeline::copy_share() {
  auto share = claimed_.load();
  do {
    if (share >= open_) return false;
  } while (!claimed_.compare_exchange_weak(share, share + 1));
  auto const position = share * share_bytes_;
  // The link has reached the share one lap behind the last that is open.
  bool const soon = share + slots_ < open_ + cached_ || share + cached_ >= total_;
  host_(position, {ring_.data() + share % slots_ * share_bytes_, std::min(share_bytes_, device_.size - position)},
        soon);
  finished_[share % slots_] = share + 1;
  return true;
}

/// 0 if it is better to wait.
std::uint64_t Pipeline::next_chunk() const {
  auto const longest = std::max<std::uint64_t>(1, tuning_.chunk_bytes / share_bytes_);
  auto const before_wrap = std::min({longest, slots_ - sent_ % slots_, total_ - sent_});
  if (upload_) {
    // A call has a fixed cost. An idle link takes anything, and a busy one waits for a chunk worth that cost.
    auto const ready = std::min(copied_ - sent_, before_wrap);
    return flights_.empty() || ready == before_wrap || ready >= longest / 4 ? ready : 0;
  }
  // The threads can't start before the first chunk lands, and the link is idle after the last: keep both short.
  auto const shortest = std::max<std::uint64_t>(1, longest / 8);
  auto const wanted = std::min(std::max(std::min(sent_, (total_ - sent_) / 3), shortest), before_wrap);
  return sent_ + wanted <= copied_ + slots_ ? wanted : 0;
}

bool Pipeline::send() {
  auto const shares = sent_ < total_ && flights_.size() < most_flights ? next_chunk() : 0;
  if (shares == 0) return false;
  auto const position = sent_ * share_bytes_;
  auto const size = std::min(shares * share_bytes_, device_.size - position);
  auto const staged = ring_.slice(sent_ % slots_ * share_bytes_, size);
  auto const remote = device_.slice(position, size);
  upload_ ? queue_.copy(staged, remote) : queue_.copy(remote, staged);
  sent_ += shares;
  flights_.push_back({queue_.mark(), sent_});
  return true;
}

}  // namespace ferry
