#include "transfer/shares.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/spin.hpp"
#include "base/streaming.hpp"

namespace ferry {
namespace {

/// Several shares a thread, so that one that wakes late or runs slowly holds nobody up.
std::uint64_t share_bytes_for(Pipeline const& pipeline) {
  auto const wanted = std::max(pipeline.size / pipeline.crew.threads / 8, 16 * KiB);
  return std::min(std::bit_floor(wanted), pipeline.tuning.share_bytes);
}

}  // namespace

/// A thread holds one from before it sees that the work goes on until it has left its slot. After a stop, the last to
/// leave frees the link.
class Shares::RingUse {
 public:
  explicit RingUse(Shares& shares) : shares_(shares) { ++shares_.ring_users_; }
  RingUse(RingUse const&) = delete;
  RingUse& operator=(RingUse const&) = delete;
  ~RingUse() {
    --shares_.ring_users_;
    // In this order, since another thread may still come in before a stop.
    if (shares_.stopped_ && shares_.ring_users_ == 0) {
      shares_.counts_.copied = static_cast<std::uint32_t>(shares_.count_);
    }
  }

 private:
  Shares& shares_;
};

Shares::Shares(Pipeline const& pipeline, ShareCounts& counts, HostCopy const& copy)
    : pipeline_(pipeline),
      counts_(counts),
      copy_(copy),
      share_bytes_(share_bytes_for(pipeline)),
      count_(divide_up(pipeline.size, share_bytes_)),
      slots_(std::min(pipeline.ring.size / share_bytes_, count_)),
      cached_(pipeline.tuning.cached_bytes / share_bytes_),
      filled_(slots_) {}

std::uint64_t Shares::unbroken_from(std::uint64_t first) const {
  return std::min(slots_ - first % slots_, count_ - first);
}

std::uint64_t Shares::bytes_in(std::uint64_t first, std::uint64_t number) const {
  return std::min(number * share_bytes_, pipeline_.size - first * share_bytes_);
}

View Shares::in_ring(std::uint64_t first, std::uint64_t number) const {
  return pipeline_.ring.slice(first % slots_ * share_bytes_, bytes_in(first, number));
}

/// In an upload, a share that has crossed the link frees its slot for the share one lap later.
std::uint64_t Shares::allowed() const {
  auto const lead = pipeline_.direction == Direction::upload ? slots_ : 0;
  return std::min(counts_.crossed + lead, count_);
}

bool Shares::link_reads_soon(std::uint64_t share) const {
  bool const link_is_close_behind = share < counts_.crossed + cached_;
  bool const among_the_last = share + cached_ >= count_;
  return (link_is_close_behind && !pipeline_.crew.through_cache) || among_the_last;
}

bool Shares::copy_next() {
  RingUse const use(*this);
  return !stopped_ && claim_and_copy();
}

bool Shares::claim_and_copy() {
  auto share = claimed_.load();
  do {
    if (share >= allowed()) return false;
  } while (!claimed_.compare_exchange_weak(share, share + 1));

  auto const slot = in_ring(share, 1);
  // In a relay, the device itself raises one count and waits for the other.
  fence_for_devices();
  copy_({.position = position_of(share), .slot = {slot.data(), slot.size}, .read_soon = link_reads_soon(share)});
  fence_for_devices();
  count_as_copied(share);
  return true;
}

/// Whichever thread closes a gap raises the count past all the shares behind it.
void Shares::count_as_copied(std::uint64_t share) {
  filled_[share % slots_] = share + 1;
  for (auto copied = counts_.copied.load(); copied < count_ && filled_[copied % slots_] > copied;) {
    if (counts_.copied.compare_exchange_weak(copied, copied + 1)) ++copied;
  }
  pipeline_.crew.last_progress.store(steady_now(), std::memory_order_relaxed);
}

void Shares::stop() {
  RingUse const use(*this);
  stopped_ = true;
}

/// The first helper stays, since a relay depends on it.
bool Shares::is_crowded_out(unsigned thread) const {
  if (thread == 1) return false;
  auto const running = pipeline_.crew.running.load();
  bool const exceeds_share = running > 1 && thread >= pipeline_.tuning.most_threads / running;
  return exceeds_share || pipeline_.crew.workers.is_in_leaders_way();
}

bool Shares::fault_pages_in() {
  auto* const new_pages = pipeline_.crew.new_pages;
  return new_pages != nullptr && new_pages->fault_ahead_of(position_of(claimed_));
}

/// It waits for a share only so long that it needn't give up its CPU.
Workers::Helped Shares::help(unsigned thread) {
  using enum Workers::Helped;
  RingUse const use(*this);
  auto helped = none;
  for (Spin spin; claimed_ < count_ && !stopped_;) {
    if (is_crowded_out(thread) || spin.would_yield()) return helped;
    if (fault_pages_in() || claim_and_copy()) {
      spin = {};
      helped = some;
    } else {
      spin.pause();
    }
  }
  return enough;
}

void Shares::copy_on_threads(unsigned threads, std::function<void()> const& lead) {
  auto const& crew = pipeline_.crew;
  ++crew.running;
  Scope const counted(nullptr, [&](void*) { --crew.running; });
  auto const stopping_on_error = [&](auto const& work) {
    try {
      return work();
    } catch (...) {
      stop();
      throw;
    }
  };
  crew.workers.run_with_help(
      threads, [&] { stopping_on_error(lead); },
      [&](unsigned thread) { return stopping_on_error([&] { return help(thread); }); });
}

}  // namespace ferry
