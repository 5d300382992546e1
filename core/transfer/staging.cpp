#include "transfer/staging.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/pages.hpp"
#include "base/spin.hpp"
#include "device/drain.hpp"

namespace ferry {

View Staging::Block::data() const { return buffer.view().slice(0, data_bytes); }

View Staging::Block::counts() const { return buffer.view().slice(data_bytes, sizeof(ShareCounts)); }

View Staging::Block::table(std::uint64_t count) const {
  return buffer.view().slice(data_bytes + sizeof(ShareCounts), count * sizeof(Piece));
}

Staging::~Staging() {
  try {
    if (last_use_) last_use_->wait();
  } catch (Error const&) {
    // That work has ended, and its own queue or handle tells how.
  }
}

bool Staging::is_stalled() const { return steady_now() - last_progress_.load() > tuning_.patience; }

Scope Staging::await_turn() {
  std::unique_lock lock(mutex_);
  while (in_use_) {
    if (is_stalled()) return nullptr;
    turn_ended_.wait_for(lock, tuning_.patience / 4);
  }
  in_use_ = true;
  lock.unlock();
  return {this, [](Staging* staging) {
            std::scoped_lock const ending(staging->mutex_);
            staging->in_use_ = false;
            staging->turn_ended_.notify_all();
          }};
}

bool Staging::await_last_use() {
  try {
    for (Spin spin; last_use_ && !last_use_->reached(); spin.pause_or_nap()) {
      if (is_stalled()) return false;
    }
  } catch (Error const&) {
    // As in the destructor.
  }
  last_use_.reset();
  return true;
}

bool Staging::allocate(Block& block) {
  if (block.buffer.view().size != 0) return true;
  if (block.refused) return false;  // asking again would take longer than most copies
  auto const near_the_device = prefer_node(device_->info().numa_node);
  try {
    auto const size = block.data_bytes + sizeof(ShareCounts) + tuning_.table_pieces * sizeof(Piece);
    block.buffer = device_->allocate(block.kind, size);
  } catch (Unsupported const&) {
    block.refused = true;
  }
  return !block.refused;
}

bool Staging::allocate(Needs needs) {
  has_ring_ = allocate(pinned_);
  ring_refused_ = pinned_.refused;
  return has_ring_ && (needs == Needs::ring || allocate(on_device_));
}

bool Staging::has_kernels() {
  std::scoped_lock const lock(kernels_mutex_);
  if (has_kernels_) return *has_kernels_;
  try {
    std::ignore = device_->kernel("copy_bytes");
    has_kernels_ = true;
  } catch (Unsupported const&) {
    has_kernels_ = false;
  }
  return *has_kernels_;
}

bool Staging::kernels_reach_host() {
  return tuning_.kernels_on_host && device_->kernels_take_host_addresses() && device_->supports(Feature::host_kernels);
}

bool Staging::use(Queue& queue, Needs needs, std::function<Left()> const& copy) {
  auto const turn = await_turn();
  if (!turn || !await_last_use()) return false;
  last_progress_ = steady_now();
  if (!allocate(needs)) return false;

  DrainOnError const draining(queue);
  if (copy() == Left::work) last_use_ = queue.mark();
  last_progress_ = steady_now();
  return true;
}

/// Copies take turns through the ring, since the link is slow on memory that is still in a core's own cache.
View Staging::next_part_of_ring(std::uint64_t wanted) {
  auto const size = std::min(round_up(wanted, tuning_.share_bytes), tuning_.ring_bytes);
  if (ring_position_ + size > tuning_.ring_bytes) ring_position_ = 0;
  auto const part = pinned_.data().slice(ring_position_, size);
  ring_position_ += size;
  return part;
}

Pipeline Staging::pipeline(Queue& queue, Direction direction, std::uint64_t size, unsigned threads) {
  return {.tuning = tuning_,
          .crew = {.workers = workers_, .threads = threads, .running = running_, .last_progress = last_progress_},
          .queue = queue,
          .ring = next_part_of_ring(size),
          .pinned_counts = pinned_.counts(),
          .kept_for_relays = kept_for_relays_,
          .direction = direction,
          .size = size};
}

void Staging::upload(Queue& queue, HostCopy const& gather, View target, std::uint64_t effort) {
  auto const send = [&](std::uint64_t position, View in_ring) {
    return queue.copy_and_mark(in_ring, target.slice(position, in_ring.size));
  };
  pipeline(queue, Direction::upload, target.size, tuning_.threads_for(effort)).run_in_chunks(gather, send);
}

void Staging::download(Queue& queue, View source, HostCopy const& scatter, std::uint64_t effort) {
  auto const fetch = [&](std::uint64_t position, View in_ring) {
    return queue.copy_and_mark(source.slice(position, in_ring.size), in_ring);
  };
  pipeline(queue, Direction::download, source.size, tuning_.threads_for(effort)).run_in_chunks(scatter, fetch);
}

View Staging::scratch(std::uint64_t size) const { return on_device_.data().slice(0, size); }

std::span<Piece> Staging::table() const {
  auto const bytes = pinned_.table(tuning_.table_pieces);
  return {reinterpret_cast<Piece*>(bytes.data()), tuning_.table_pieces};
}

View Staging::upload_table(Queue& queue, std::uint64_t count) const {
  auto const table = on_device_.table(count);
  queue.copy(pinned_.table(count), table);
  return table;
}

}  // namespace ferry
