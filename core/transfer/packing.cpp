#include "transfer/packing.hpp"

#include <algorithm>
#include <cstring>

#include "base/quantity.hpp"
#include "base/streaming.hpp"

namespace ferry {
namespace {

using Move = void(std::byte* host, std::byte* slot, std::size_t size);

void into_slot(std::byte* host, std::byte* slot, std::size_t size) { std::memcpy(slot, host, size); }
void out_of_slot(std::byte* host, std::byte* slot, std::size_t size) { std::memcpy(host, slot, size); }

template <Move move>
HostCopy each_row(View host, std::uint64_t row_bytes, std::uint64_t pitch) {
  return [=, start = host.data()](Share const& share) {
    auto row = share.position / row_bytes * pitch;
    auto skipped = share.position % row_bytes;
    for (auto slot = share.slot; !slot.empty(); row += pitch) {
      // Narrow rows are all cache misses, at a stride that the CPU doesn't follow from page to page.
      __builtin_prefetch(start + std::min(row + 32 * pitch, host.size - 1));
      auto const size = std::min(row_bytes - skipped, slot.size());
      move(start + row + skipped, slot.data(), size);
      slot = slot.subspan(size);
      skipped = 0;
    }
  };
}

/// Inlined by force, since GCC drops a call to a function that only prefetches.
[[gnu::always_inline]] inline void prefetch_start(std::byte const* host, PackedPiece const& piece) {
  for (std::uint64_t i = 0; i < std::min(piece.size, KiB); i += 64) __builtin_prefetch(host + piece.in_host + i, 0, 2);
}

template <Move move>
HostCopy each_piece(View host, std::span<PackedPiece const> pieces) {
  return [=, start = host.data()](Share const& share) {
    auto piece = std::ranges::upper_bound(pieces, share.position, {}, &PackedPiece::in_packed) - 1;
    auto skipped = share.position - piece->in_packed;
    for (auto slot = share.slot; !slot.empty(); ++piece) {
      if (pieces.end() - piece > 2) prefetch_start(start, piece[2]);
      auto const size = std::min(piece->size - skipped, slot.size());
      move(start + piece->in_host + skipped, slot.data(), size);
      slot = slot.subspan(size);
      skipped = 0;
    }
  };
}

}  // namespace

HostCopy gather_whole(View host) {
  return [start = host.data()](Share const& share) {
    if (share.read_soon) {
      streaming_copy(share.slot.data(), start + share.position, share.slot.size());
    } else {
      std::memcpy(share.slot.data(), start + share.position, share.slot.size());
    }
  };
}

HostCopy scatter_whole(View host) {
  return [start = host.data()](Share const& share) {
    std::memcpy(start + share.position, share.slot.data(), share.slot.size());
  };
}

HostCopy scatter_whole_past_cache(View host) {
  return [start = host.data()](Share const& share) {
    streaming_copy(start + share.position, share.slot.data(), share.slot.size());
  };
}

HostCopy gather_rows(View host, std::uint64_t row_bytes, std::uint64_t pitch) {
  return each_row<into_slot>(host, row_bytes, pitch);
}

HostCopy scatter_rows(View host, std::uint64_t row_bytes, std::uint64_t pitch) {
  return each_row<out_of_slot>(host, row_bytes, pitch);
}

HostCopy gather_pieces(View host, std::span<PackedPiece const> pieces) { return each_piece<into_slot>(host, pieces); }

HostCopy scatter_pieces(View host, std::span<PackedPiece const> pieces) {
  return each_piece<out_of_slot>(host, pieces);
}

}  // namespace ferry
