#include "transfer/packing.hpp"

#include <algorithm>
#include <cstring>

#include "base/streaming.hpp"

namespace ferry::packing {
namespace {

/// Moves the front of `staged`, at most `size` bytes, and returns the rest.
std::span<std::byte> exchange(std::byte* host, std::span<std::byte> staged, std::uint64_t size, Direction direction) {
  size = std::min<std::uint64_t>(size, staged.size());
  direction == Direction::upload ? std::memcpy(staged.data(), host, size) : std::memcpy(host, staged.data(), size);
  return staged.subspan(size);
}

}  // namespace

HostSide whole(View host, Direction direction, bool streaming) {
  return [=, start = host.data()](std::uint64_t position, std::span<std::byte> staged, bool soon) {
    if (direction == Direction::upload ? !soon : !streaming) {
      exchange(start + position, staged, staged.size(), direction);
    } else if (direction == Direction::upload) {
      streaming_copy(staged.data(), start + position, staged.size());
    } else {
      streaming_copy(start + position, staged.data(), staged.size());
    }
  };
}

HostSide rows(View host, Direction direction, std::uint64_t row_bytes, std::uint64_t pitch) {
  return [=, start = host.data()](std::uint64_t position, std::span<std::byte> staged, bool /*soon*/) {
    auto at = position / row_bytes * pitch;
    for (auto skip = position % row_bytes; !staged.empty(); skip = 0, at += pitch) {
      // Narrow rows are all cache misses, at a stride that the CPU doesn't follow from page to page.
      __builtin_prefetch(start + std::min(at + 32 * pitch, host.size - 1));
      staged = exchange(start + at + skip, staged, row_bytes - skip, direction);
    }
  };
}

HostSide pieces(View host, Direction direction, std::span<Piece const> layout) {
  return [=, start = host.data()](std::uint64_t position, std::span<std::byte> staged, bool /*soon*/) {
    auto piece = std::ranges::upper_bound(layout, position, {}, &Piece::target) - 1;
    for (auto skip = position - piece->target; !staged.empty(); skip = 0, ++piece) {
      if (layout.end() - piece > 2) {
        for (std::uint64_t i = 0; i < std::min(piece[2].size, KiB); i += 64) {
          __builtin_prefetch(start + piece[2].source + i, 0, 2);
        }
      }
      staged = exchange(start + piece->source + skip, staged, piece->size - skip, direction);
    }
  };
}

}  // namespace ferry::packing
