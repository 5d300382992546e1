#include "transfer/packing.hpp"

#include <algorithm>
#include <array>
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

/// Below this, the fence after streaming stores costs more than they save.
constexpr std::uint64_t stream_from = 4 * KiB;

void copy_on_host(std::byte* target, std::byte const* source, std::uint64_t size, bool past_cache) {
  if (past_cache && size >= stream_from) {
    streaming_copy(target, source, size);
  } else {
    std::memcpy(target, source, size);
  }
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
