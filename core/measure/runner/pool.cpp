#include "measure/runner/pool.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/quantity.hpp"

namespace ferry {

View Pool::take(Device& device, MemoryKind kind, std::uint64_t size) {
  auto const capacity = round_up(size, 16 * KiB);
  for (auto& entry : entries_) {
    auto const view = entry.buffer.view();
    if (entry.in_use || entry.device != &device || view.kind != kind || view.size != capacity) continue;
    entry.in_use = true;
    return view;
  }

  // Without this, a batch of many different sizes would keep a buffer for each.
  auto const alike = [&](Entry const& entry) {
    return !entry.in_use && entry.device == &device && entry.buffer.view().kind == kind;
  };
  if (std::ranges::count_if(entries_, alike) >= 4) std::erase_if(entries_, alike);
  if (kind != MemoryKind::device) trim_host_memory(capacity);

  Buffer buffer;
  try {
    buffer = device.allocate(kind, capacity);
  } catch (OutOfMemory const&) {
    if (std::erase_if(entries_, [](Entry const& entry) { return !entry.in_use; }) == 0) throw;
    buffer = device.allocate(kind, capacity);
  }
  entries_.push_back({&device, std::move(buffer), true});
  return entries_.back().buffer.view();
}

void Pool::give_back(View view) {
  for (auto& entry : entries_) {
    if (entry.buffer.view().handle == view.handle) entry.in_use = false;
  }
}

/// Keeps host memory within four times the largest buffer, as far as idle buffers allow.
void Pool::trim_host_memory(std::uint64_t capacity) {
  auto total = capacity;
  auto largest = capacity;
  for (auto const& entry : entries_) {
    if (!entry.buffer.view().on_host()) continue;
    total += entry.buffer.view().size;
    largest = std::max(largest, entry.buffer.view().size);
  }
  std::erase_if(entries_, [&](Entry const& entry) {
    if (entry.in_use || !entry.buffer.view().on_host() || total <= 4 * largest + 24 * MiB) return false;
    total -= entry.buffer.view().size;
    return true;
  });
}

}  // namespace ferry
