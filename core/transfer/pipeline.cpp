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
  Chunks(Pipeline const& pipeline, LinkCopy const& copy)
      : first_(pipeline.queue), second_(pipeline.second_queue), copy_(copy) {
    if (second_ != nullptr) second_->wait(*first_.mark());
  }

  [[nodiscard]] std::uint64_t sent() const { return sent_; }
  [[nodiscard]] std::uint64_t arrived() const { return arrived_; }
  [[nodiscard]] bool link_is_idle() const { return in_flight_.empty(); }
  /// Two chunks behind those on the link keep it busy while this thread copies a share.
  [[nodiscard]] bool link_is_full() const { return in_flight_.size() >= (second_ != nullptr ? 4 : 3); }

  void send(Shares const& shares, std::uint64_t number) {
    auto& queue = second_ != nullptr && calls_++ % 2 == 1 ? *second_ : first_;
    auto marker = copy_(queue, shares.position_of(sent_), shares.in_ring(sent_, number));
    sent_ += number;
    in_flight_.push_back({std::move(marker), sent_});
  }

  /// Has later work in the first queue wait for all the chunks.
  void join() {
    if (second_ != nullptr) first_.wait(*second_->mark());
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

  Queue& first_;
  Queue* second_;
  LinkCopy const& copy_;
  std::uint64_t calls_ = 0;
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
bool send_up(Shares& shares, Chunks& chunks) {
  auto const room = room_for_chunk(shares, chunks);
  auto const ready = std::min(shares.copied() - chunks.sent(), room);
  // A call has a fixed cost. An idle link takes anything, and a busy one waits for a chunk that is worth that cost.
  bool const worth_a_call = chunks.link_is_idle() || ready == room || ready >= shares.longest_chunk() / 4;
  if (ready == 0 || !worth_a_call) return false;

  chunks.send(shares, ready);
  return true;
}

/// Whether it sent a chunk.
bool send_down(Shares& shares, Chunks& chunks) {
  auto const first = chunks.sent();
  // The threads can't start before the first chunk arrives, and the link is idle after the last: keep both short.
  auto const tapered = std::min(first, (shares.count() - first) / 3);
  auto const shortest = std::max<std::uint64_t>(1, shares.longest_chunk() / 8);
  auto const wanted = std::min(std::max(tapered, shortest), room_for_chunk(shares, chunks));
  bool const slots_are_free = first + wanted <= shares.copied() + shares.slots();
  if (wanted == 0 || !slots_are_free) return false;

  chunks.send(shares, wanted);
  return true;
}

}  // namespace

void Pipeline::upload(HostCopy const& gather, LinkCopy const& send) const {
  Shares shares(tuning, ring, size, crew, gather);
  Chunks chunks(*this, send);
  shares.allow_below(shares.slots());

  shares.copy_on_threads([&] {
    for (Spin spin; chunks.sent() < shares.count() && !shares.failed();) {
      // A share that has arrived frees its slot for the share one lap later.
      if (chunks.poll()) shares.allow_below(chunks.arrived() + shares.slots());
      bool const busy = send_up(shares, chunks) || shares.copy_next();
      if (!busy) spin.pause();
    }
  });
  chunks.join();
}

void Pipeline::download(LinkCopy const& fetch, HostCopy const& scatter) const {
  Shares shares(tuning, ring, size, crew, scatter);
  Chunks chunks(*this, fetch);
  // The link works while the threads wake.
  while (send_down(shares, chunks)) {
  }

  shares.copy_on_threads([&] {
    for (Spin spin; shares.copied() < shares.count() && !shares.failed();) {
      if (chunks.poll()) shares.allow_below(chunks.arrived());
      bool const busy = send_down(shares, chunks) || shares.copy_next();
      if (!busy) spin.pause();
    }
  });
}

}  // namespace ferry
