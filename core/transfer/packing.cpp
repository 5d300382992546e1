#include "transfer/packing.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/quantity.hpp"
#include "base/streaming.hpp"

namespace ferry {
namespace {

/// Below this, the fence after streaming stores costs more than they save.
constexpr std::uint64_t stream_from = 4 * KiB;

void copy_on_host(std::byte* target, std::byte const* source, std::uint64_t size, bool past_cache) {
  if (past_cache && size >= stream_from) {
    streaming_copy(target, source, size);
  } else {
    std::memcpy(target, source, size);
  }
}

using Move = void(std::byte* host, std::byte* slot, std::size_t size);

void into_slot(std::byte* host, std::byte* slot, std::size_t size) { std::memcpy(slot, host, size); }
void out_of_slot(std::byte* host, std::byte* slot, std::size_t size) { std::memcpy(host, slot, size); }
void stream_into_slot(std::byte* host, std::byte* slot, std::size_t size) { copy_on_host(slot, host, size, true); }
void stream_out_of_slot(std::byte* host, std::byte* slot, std::size_t size) { copy_on_host(host, slot, size, true); }

/// `Size` is a number, or a constant with which a run takes one instruction and no call.
template <Move move, typename Size>
void move_line(std::byte* host, std::int64_t stride, std::byte* slot, Size size, std::int64_t count) {
  constexpr std::int64_t lead = 32;
  for (std::int64_t i = 0; i < count; ++i, slot += size) {
    // Narrow rows are all cache misses, at a stride that the CPU doesn't follow from page to page.
    if (i + lead < count) __builtin_prefetch(host + (i + lead) * stride);
    move(host + i * stride, slot, size);
  }
}

template <std::size_t size>
constexpr std::integral_constant<std::size_t, size> fixed;

template <Move move>
void move_runs(std::byte* host, std::int64_t stride, std::span<std::byte> slot, std::size_t size, std::int64_t count) {
  auto const move_each = [&](auto each) { move_line<move>(host, stride, slot.data(), each, count); };
  if (size == 1) return move_each(fixed<1>);
  if (size == 2) return move_each(fixed<2>);
  if (size == 4) return move_each(fixed<4>);
  if (size == 8) return move_each(fixed<8>);
  move_each(size);
}

template <Move move>
void move_share(std::byte* host, Runs const& runs, Share const& share) {
  auto const size = runs.run_bytes;
  auto slot = share.slot;
  RunCursor cursor(runs, share.position / size);
  if (auto const skipped = share.position % size; skipped != 0) {
    auto const rest = std::min(size - skipped, slot.size());
    move(host + cursor.offset() + skipped, slot.data(), rest);
    slot = slot.subspan(rest);
    cursor.advance(1);
  }
  for (auto left = slot.size() / size; left != 0;) {
    auto const count = std::min(left, cursor.left_in_line());
    move_runs<move>(host + cursor.offset(), runs.steps.front().stride, slot, size, static_cast<std::int64_t>(count));
    slot = slot.subspan(count * size);
    cursor.advance(count);
    left -= count;
  }
  if (!slot.empty()) move(host + cursor.offset(), slot.data(), slot.size());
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

/// Linux leaves what it reads in the cache, so that goes to a buffer that stays there.
void read_past_cache(SourceFile const& file, std::uint64_t offset, std::span<std::byte> slot) {
  alignas(64) std::array<std::byte, 32 * KiB> buffer;  // NOLINT(*-member-init): it is written first
  for (std::uint64_t done = 0; done < slot.size(); done += buffer.size()) {
    auto const part = std::span(buffer).first(std::min(buffer.size(), slot.size() - done));
    file.read(offset + done, part);
    copy_on_host(slot.data() + done, part.data(), part.size(), true);
  }
}

}  // namespace

HostCopy gather_list(CopyList const& list) {
  return [&list](Share const& share) {
    list.for_each_in(share.position, share.slot.size(), [&](ViewPair const& part, std::uint64_t offset) {
      auto const slot = share.slot.subspan(offset, part.source.size);
      if (list.file() == nullptr) {
        copy_on_host(slot.data(), part.source.data(), slot.size(), share.read_soon);
      } else if (share.read_soon) {
        read_past_cache(*list.file(), part.source.offset, slot);
      } else {
        list.file()->read(part.source.offset, slot);
      }
    });
  };
}

HostCopy scatter_list(CopyList const& list, bool past_cache) {
  return [&list, past_cache](Share const& share) {
    list.for_each_in(share.position, share.slot.size(), [&](ViewPair const& part, std::uint64_t offset) {
      copy_on_host(part.target.data(), share.slot.data() + offset, part.target.size, past_cache);
    });
  };
}

HostCopy gather_runs(View host, Runs const& runs) {
  return [start = host.data(), runs](Share const& share) {
    share.read_soon ? move_share<stream_into_slot>(start, runs, share) : move_share<into_slot>(start, runs, share);
  };
}

HostCopy scatter_runs(View host, Runs const& runs, bool past_cache) {
  auto* const move = past_cache ? move_share<stream_out_of_slot> : move_share<out_of_slot>;
  return [=, start = host.data()](Share const& share) { move(start, runs, share); };
}

HostCopy gather_pieces(View host, std::span<PackedPiece const> pieces) { return each_piece<into_slot>(host, pieces); }

HostCopy scatter_pieces(View host, std::span<PackedPiece const> pieces) {
  return each_piece<out_of_slot>(host, pieces);
}

}  // namespace ferry
