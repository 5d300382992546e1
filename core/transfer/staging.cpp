#include "transfer/staging.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/pages.hpp"
#include "device/drain.hpp"

namespace ferry {

View Staging::Block::data() const { return buffer.view().slice(0, data_bytes); }

View Staging::Block::table(std::uint64_t count) const { return buffer.view().slice(data_bytes, count * sizeof(Piece)); }

Staging::~Staging() { await_last_use(); }

void Staging::await_last_use() {
  try {
    if (auto const marker = std::move(last_use_)) marker->wait();
  } catch (Error const&) {
    // That work has ended, and its own queue or handle tells how.
  }
}

bool Staging::allocate(Block& block) {
  if (block.buffer.view().size != 0) return true;
  if (block.refused) return false;  // asking again would take longer than most copies
  auto const near_the_device = prefer_node(device_->info().numa_node);
  try {
    block.buffer = device_->allocate(block.kind, block.data_bytes + tuning_.table_pieces * sizeof(Piece));
  } catch (Unsupported const&) {
    block.refused = true;
  }
  return !block.refused;
}

bool Staging::allocate(Needs needs) {
  if (needs == Needs::everything && !has_kernels()) return false;
  has_ring_ = allocate(pinned_);
  ring_refused_ = pinned_.refused;
  return has_ring_ && (needs == Needs::ring || allocate(on_device_));
}

bool Staging::has_kernels() {
  std::call_once(asked_for_kernels_, [&] {
    try {
      std::ignore = device_->kernel("copy_bytes");
      has_kernels_ = true;
    } catch (Unsupported const&) {
      has_kernels_ = false;
    }
  });
  return has_kernels_;
}

bool Staging::kernels_reach_host() {
  return tuning_.kernels_on_host && device_->kernels_take_host_addresses() && device_->supports(Feature::host_kernels);
}

bool Staging::prepare(Needs needs) {
  std::scoped_lock const lock(mutex_);
  return allocate(needs);
}

bool Staging::use(Queue& queue, Needs needs, std::function<void()> const& copy) {
  std::scoped_lock const lock(mutex_);
  if (!allocate(needs)) return false;

  await_last_use();

  try {
    copy();
    last_use_ = queue.mark();
  } catch (...) {
    drain(queue);
    if (second_queue_) drain(*second_queue_);
    throw;
  }
  return true;
}

bool Staging::use_with_threads(Queue& queue, Needs needs, std::function<void()> const& copy) {
  queue.finish();
  return use(queue, needs, copy);
}

Queue& Staging::second_queue() {
  if (!second_queue_) second_queue_ = device_->make_queue();
  return *second_queue_;
}

/// Copies take turns through the ring, since the link is slow on memory that is still in a core's own cache.
View Staging::next_part_of_ring(std::uint64_t wanted) {
  auto const size = std::min(round_up(wanted, tuning_.share_bytes), tuning_.ring_bytes);
  if (ring_position_ + size > tuning_.ring_bytes) ring_position_ = 0;
  auto const part = pinned_.data().slice(ring_position_, size);
  ring_position_ += size;
  return part;
}

Pipeline Staging::pipeline(Queue& queue, std::uint64_t size, unsigned threads) {
  return {.tuning = tuning_,
          .crew = {.workers = workers_, .threads = threads, .running = running_},
          .queue = queue,
          .second_queue = nullptr,
          .ring = next_part_of_ring(size),
          .size = size};
}

void Staging::upload(Queue& queue, HostCopy const& gather, View target, std::uint64_t effort) {
  auto const send = [&](Queue& on, std::uint64_t position, View in_ring) {
    return on.copy_and_mark(in_ring, target.slice(position, in_ring.size));
  };
  pipeline(queue, target.size, tuning_.threads_for(effort)).upload(gather, send);
}

void Staging::download(Queue& queue, View source, HostCopy const& scatter, std::uint64_t effort) {
  auto const fetch = [&](Queue& on, std::uint64_t position, View in_ring) {
    return on.copy_and_mark(source.slice(position, in_ring.size), in_ring);
  };
  pipeline(queue, source.size, tuning_.threads_for(effort)).download(fetch, scatter);
}

View Staging::scratch(std::uint64_t size) const { return on_device_.data().slice(0, size); }

View Staging::scratch_beside(View in_ring) const {
  return on_device_.data().slice(in_ring.offset - pinned_.data().offset, in_ring.size);
}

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
