#include "transfer/pipeline.hpp"

#include <algorithm>
#include <deque>

#include "base/spin.hpp"
#include "transfer/shares.hpp"

namespace ferry {
namespace {

/// The chunks that have gone to the driver. All numbers count shares.
class Chunks {
 public:
  explicit Chunks(Queue& queue) : queue_(queue) {}

  [[nodiscard]] std::uint64_t sent() const { return sent_; }
  [[nodiscard]] std::uint64_t arrived() const { return arrived_; }
  [[nodiscard]] bool link_is_idle() const { return in_flight_.empty(); }
  /// One chunk on the link and two behind it keep it busy while this thread copies a share.
  [[nodiscard]] bool link_is_full() const { return in_flight_.size() >= 3; }

  void send(View source, View target, std::uint64_t shares) {
    queue_.copy(source, target);
    sent_ += shares;
    in_flight_.push_back({queue_.mark(), sent_});
  }

  /// Whether more have arrived.
  bool poll() {
    auto const before = arrived_;
    while (!in_flight_.empty() && in_flight_.front().marker->reached()) {
      arrived_ = in_flight_.front().end;
      in_flight_.pop_front();
    }
    return arrived_ != before;
  }

 private:
  struct Chunk {
    std::unique_ptr<Marker> marker;
    std::uint64_t end;
  };

  Queue& queue_;
  std::uint64_t sent_ = 0;
  std::uint64_t arrived_ = 0;
  std::deque<Chunk> in_flight_;
};

/// The most shares in the next chunk, which can't wrap around the ring.
std::uint64_t room_for_chunk(Shares const& shares, Chunks const& chunks) {
  if (chunks.link_is_full()) return 0;
  auto const to_end_of_ring = shares.slots() - chunks.sent() % shares.slots();
  auto const unsent = shares.count() - chunks.sent();
  return std::min({shares.longest_chunk(), to_end_of_ring, unsent});
}

/// Whether it sent a chunk.
bool send_up(Shares& shares, Chunks& chunks, View target) {
  auto const room = room_for_chunk(shares, chunks);
  auto const ready = std::min(shares.copied() - chunks.sent(), room);
  // A call has a fixed cost. An idle link takes anything, and a busy one waits for a chunk that is worth that cost.
  bool const worth_a_call = chunks.link_is_idle() || ready == room || ready >= shares.longest_chunk() / 4;
  if (ready == 0 || !worth_a_call) return false;

  auto const first = chunks.sent();
  chunks.send(shares.in_ring(first, ready), shares.part_of(target, first, ready), ready);
  return true;
}

/// Whether it sent a chunk.
bool send_down(Shares& shares, Chunks& chunks, View source) {
  auto const first = chunks.sent();
  // The threads can't start before the first chunk arrives, and the link is idle after the last: keep both short.
  auto const tapered = std::min(first, (shares.count() - first) / 3);
  auto const shortest = std::max<std::uint64_t>(1, shares.longest_chunk() / 8);
  auto const wanted = std::min(std::max(tapered, shortest), room_for_chunk(shares, chunks));
  bool const slots_are_free = first + wanted <= shares.copied() + shares.slots();
  if (wanted == 0 || !slots_are_free) return false;

  chunks.send(shares.part_of(source, first, wanted), shares.in_ring(first, wanted), wanted);
  return true;
}

}  // namespace

void Pipeline::upload(HostCopy const& gather, View target) const {
  Shares shares(tuning, ring, target.size, effort, gather);
  Chunks chunks(queue);
  shares.allow_below(shares.slots());

  shares.copy_on_threads(workers, [&] {
    for (Spin spin; chunks.sent() < shares.count() && !shares.failed();) {
      // A share that has arrived frees its slot for the share one lap later.
      if (chunks.poll()) shares.allow_below(chunks.arrived() + shares.slots());
      bool const busy = send_up(shares, chunks, target) || shares.copy_next();
      if (!busy) spin.pause();
    }
  });
}

void Pipeline::download(View source, HostCopy const& scatter) const {
  Shares shares(tuning, ring, source.size, effort, scatter);
  Chunks chunks(queue);
  // The link works while the threads wake.
  while (send_down(shares, chunks, source)) {
  }

  shares.copy_on_threads(workers, [&] {
    for (Spin spin; shares.copied() < shares.count() && !shares.failed();) {
      if (chunks.poll()) shares.allow_below(chunks.arrived());
      bool const busy = send_down(shares, chunks, source) || shares.copy_next();
      if (!busy) spin.pause();
    }
  });
}

}  // namespace ferry
