#include "recycler.hpp"

#include <algorithm>

#include <ferry/error.hpp>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "gil.hpp"
#include "transfer/new_pages.hpp"

namespace ferry::python {
namespace {

constexpr std::uint64_t most_idle_bytes = 4 * GiB;
/// Bounds the search.
constexpr std::size_t most_idle_blocks = 1024;

}  // namespace

Recycler::Block::~Block() {
  if (home_) home_->take_back(std::move(memory));
}

Recycler::Recycler(Source source, std::uint64_t total_bytes)
    : source_(std::move(source)), limit_(std::min(total_bytes / 16, most_idle_bytes)) {}

Recycler::Block Recycler::take(std::uint64_t size, bool may_wait) {
  auto const found = std::ranges::find_if(idle_, [&](Memory const& each) {
    auto const held = each.buffer.view().size;
    return held >= size && held - size <= size / 4 && (may_wait || !each.shared);
  });
  if (found == idle_.end()) return {allocate(size), shared_from_this()};

  auto memory = std::move(*found);
  idle_.erase(found);
  idle_bytes_ -= memory.buffer.view().size;
  // One wait serves all that is idle, since a list of arrays may take the rest next.
  if (std::exchange(memory.shared, false)) wait_and_reuse(take_shared());
  return {std::move(memory), shared_from_this()};
}

// While the GIL is released, other threads may take memory, and give back some that has newer work.
std::list<Recycler::Memory> Recycler::take_shared() {
  std::list<Memory> shared;
  for (auto each = idle_.begin(); each != idle_.end();) {
    auto const memory = each++;
    if (!memory->shared) continue;
    idle_bytes_ -= memory->buffer.view().size;
    shared.splice(shared.end(), idle_, memory);
  }
  return shared;
}

void Recycler::settle() {
  if (auto shared = take_shared(); !shared.empty()) wait_and_reuse(std::move(shared));
}

void Recycler::wait_and_reuse(std::list<Memory> shared) {
  {
    GilReleased const released;
    source_.wait_for_others();
  }
  for (auto& memory : shared) take_back({std::move(memory.buffer)});
}

Recycler::Memory Recycler::allocate(std::uint64_t size) {
  try {
    GilReleased const released;
    return {source_.allocate(size)};
  } catch (OutOfMemory const&) {
    if (idle_.empty()) throw;
  }
  trim();
  return allocate(size);
}

std::uint64_t Recycler::trim() {
  auto const freed = idle_bytes_;
  keep_at_most(0);
  return freed;
}

void Recycler::take_back(Memory memory) {
  auto const size = memory.buffer.view().size;
  if (size > limit_) {
    GilReleased const released;
    memory.buffer = {};
    return;
  }
  idle_.push_front(std::move(memory));
  idle_bytes_ += size;
  keep_at_most(limit_);
}

void Recycler::keep_at_most(std::uint64_t bytes) {
  std::list<Memory> surplus;
  while (idle_bytes_ > bytes || idle_.size() > most_idle_blocks) {
    idle_bytes_ -= idle_.back().buffer.view().size;
    surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
  }
  if (surplus.empty()) return;
  // Freeing waits for the device, and so perhaps for a callback that needs the GIL.
  GilReleased const released;
  surplus.clear();
}

Recycler& host_recycler() {
  static auto const recycler =
      std::make_shared<Recycler>(Recycler::Source{untouched_pages}, memory_room().value_or(MemoryRoom{}).bytes);
  return *recycler;
}

}  // namespace ferry::python
