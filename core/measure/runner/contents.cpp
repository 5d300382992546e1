#include "measure/runner/contents.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/quantity.hpp"
#include "base/streaming.hpp"
#include "measure/runner/payload.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t window_size = 16 * MiB;
constexpr std::uint64_t share_size = 512 * KiB;

/// Visits host memory in shares, on every CPU.
void in_parallel(Workshop& workshop, View view, Pattern const& visit) {
  workshop.workers->for_each(workshop.cpus, divide_up(view.size, share_size), [&](std::uint64_t share) {
    auto const start = share * share_size;
    visit(start, {view.data() + start, std::min(share_size, view.size - start)});
    workshop.pulse.beat();
  });
}

/// Host memory through which device memory passes: pinned, for speed, where that can be had.
std::shared_ptr<View const> borrow_window(Workshop& workshop, Device& device, std::uint64_t size) {
  auto const borrow = [&](MemoryKind kind) {
    return std::shared_ptr<View const>(new View(workshop.pool.take(device, kind, std::min(size, window_size))),
                                       [&workshop](View const* view) {
                                         workshop.pool.give_back(*view);
                                         delete view;
                                       });
  };
  try {
    return borrow(size > share_size ? MemoryKind::pinned : MemoryKind::pageable);
  } catch (Unsupported const&) {
    return borrow(MemoryKind::pageable);
  }
}

void visit(Workshop& workshop, Device& device, View view, Access access, Pattern const& visitor) {
  if (view.size == 0) return;
  if (view.on_host()) return in_parallel(workshop, view, visitor);

  auto const window = borrow_window(workshop, device, view.size);
  auto& queue = workshop.queue(device);
  for (std::uint64_t start = 0; start < view.size; start += window_size) {
    auto const part = view.slice(start, std::min(window_size, view.size - start));
    auto const host = window->slice(0, part.size);
    if (access == Access::read) {
      // Were this download dropped, the window might still hold the payload that passed through it.
      host.data()[0] = host.data()[host.size - 1] = poison;
      queue.copy(part, host);
      queue.finish();
    }
    in_parallel(workshop, host, [&](std::uint64_t at, std::span<std::byte> bytes) { visitor(start + at, bytes); });
    if (access == Access::overwrite) {
      queue.copy(host, part);
      queue.finish();
    }
  }
}

std::optional<Mismatch> compare(std::uint64_t position, std::span<std::byte const> found, Pattern const& pattern) {
  std::array<std::byte, 16 * KiB> storage;
  for (std::size_t start = 0; start < found.size(); start += storage.size()) {
    auto const expected = std::span(storage).first(std::min(storage.size(), found.size() - start));
    pattern(position + start, expected);
    if (std::memcmp(expected.data(), &found[start], expected.size()) == 0) continue;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (expected[i] != found[start + i]) return Mismatch{position + start + i, found[start + i], expected[i]};
    }
  }
  return std::nullopt;
}

}  // namespace

void poison_pattern(std::uint64_t /*position*/, std::span<std::byte> bytes) {
  std::memset(bytes.data(), std::to_integer<int>(poison), bytes.size());
}

void write_pattern(Workshop& workshop, Device& device, View view, Pattern const& pattern) {
  if (view.size < window_size || device.info().kind != DeviceKind::gpu) {
    return visit(workshop, device, view, Access::overwrite, pattern);
  }
  // What the CPU has just written lies in its cache, from where a link reads it at another rate than from memory.
  visit(workshop, device, view, Access::overwrite, [&](std::uint64_t position, std::span<std::byte> bytes) {
    std::array<std::byte, 128 * KiB> block;
    for (std::size_t start = 0; start < bytes.size(); start += block.size()) {
      auto const size = std::min(block.size(), bytes.size() - start);
      pattern(position + start, {block.data(), size});
      streaming_copy(&bytes[start], block.data(), size);
    }
  });
}

void write_poison(Workshop& workshop, Device& device, View view) {
  if (view.on_host()) return write_pattern(workshop, device, view, poison_pattern);
  auto& queue = workshop.queue(device);
  queue.fill(view, poison);
  queue.finish();
  workshop.pulse.beat();
}

std::optional<Mismatch> first_mismatch(Workshop& workshop, Device& device, View view, Pattern const& pattern) {
  std::mutex mutex;
  std::optional<Mismatch> first;
  visit(workshop, device, view, Access::read, [&](std::uint64_t position, std::span<std::byte> bytes) {
    auto const mismatch = compare(position, bytes, pattern);
    if (!mismatch) return;
    std::scoped_lock const lock(mutex);
    if (!first || mismatch->position < first->position) first = mismatch;
  });
  return first;
}

}  // namespace ferry
