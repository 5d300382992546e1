#include "transfer/staging.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "device/drain.hpp"
#include "transfer/pipeline.hpp"

namespace ferry {

View Staging::Block::data() const { return buffer.view().slice(0, data_bytes); }

View Staging::Block::table(std::uint64_t count) const { return buffer.view().slice(data_bytes, count * sizeof(Piece)); }

Staging::~Staging() {
  try {
    if (last_use_) last_use_->wait();
  } catch (Error const&) {
    // The device is lost, and with it the work that used the memory.
  }
}

bool Staging::allocate(Block& block) {
  if (block.buffer.view().size != 0) return true;
  if (block.refused) return false;  // asking again would take longer than most copies
  try {
    block.buffer = device_->allocate(block.kind, block.data_bytes + tuning_.table_pieces * sizeof(Piece));
  } catch (Unsupported const&) {
    block.refused = true;
  }
  return !block.refused;
}

bool Staging::use(Queue& queue, Needs needs, std::function<void()> const& copy) {
  std::scoped_lock const lock(mutex_);
  if (!allocate(pinned_)) return false;
  if (needs == Needs::everything && !allocate(on_device_)) return false;

  // Taken out first, so that a marker whose work failed doesn't fail every later copy.
  auto const earlier_use = std::move(last_use_);
  if (earlier_use) earlier_use->wait();

  DrainOnError const draining(queue);
  copy();
  last_use_ = queue.mark();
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

void Staging::upload(Queue& queue, HostCopy const& gather, View target, std::uint64_t effort) {
  Pipeline const pipeline{tuning_, workers_, queue, next_part_of_ring(target.size), effort};
  pipeline.upload(gather, target);
}

void Staging::download(Queue& queue, View source, HostCopy const& scatter, std::uint64_t effort) {
  Pipeline const pipeline{tuning_, workers_, queue, next_part_of_ring(source.size), effort};
  pipeline.download(source, scatter);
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
