// A copy of many pieces.

#include <algorithm>

#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/staged.hpp"
#include "transfer/tables.hpp"

namespace ferry {
namespace {

/// What the choice of a layout needs to know of the pieces.
struct Totals {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t largest = 0;
  /// The part of the source from the first piece to the last.
  std::uint64_t range_start = 0;
  std::uint64_t range_size = 0;

  [[nodiscard]] bool average_at_most(std::uint64_t size) const { return bytes <= count * size; }
};

/// Throws UsageError for a piece that lies outside its view.
Totals add_up(View source, View target, std::span<Piece const> pieces) {
  std::uint64_t bytes = 0;
  std::uint64_t largest = 0;
  std::uint64_t start = source.size;
  std::uint64_t end = 0;
  for (auto const& piece : pieces) {
    std::ignore = source.slice(piece.source, piece.size);
    std::ignore = target.slice(piece.target, piece.size);
    bytes += piece.size;
    largest = std::max(largest, piece.size);
    start = std::min(start, piece.source);
    end = std::max(end, piece.source + piece.size);
  }
  start = std::min(start, end);
  return {.count = pieces.size(), .bytes = bytes, .largest = largest, .range_start = start, .range_size = end - start};
}

/// The copy engine reads the host so much faster than a kernel does that it pays to take narrow gaps along.
bool range_is_worth_uploading(Tuning const& tuning, View source, Totals const& totals) {
  bool const from_pinned = source.on_host() && source.kind != MemoryKind::pageable;
  bool const narrow_gaps = totals.range_size <= totals.bytes + totals.bytes / 3;
  return from_pinned && narrow_gaps && totals.range_size <= tuning.packed_bytes;
}

bool kernels_reach(Staging const& staging, View view) {
  if (!view.on_host()) return true;
  if (view.kind == MemoryKind::pageable) return false;
  return staging.tuning().kernels_on_host && staging.device().supports(Feature::host_kernels);
}

bool pinned_pieces_are_worth_packing(View source, Totals const& totals) {
  // The CPU reads write-combined memory a hundred times slower than any other.
  if (source.kind == MemoryKind::write_combined) return false;
  // Above this, a call for each piece costs less than the host takes to pack it.
  return totals.average_at_most(16 * KiB);
}

enum class Layout { as_views, upload_range, directly, packed };

Layout choose_layout(Staging const& staging, View source, View target, Totals const& totals) {
  auto const& tuning = staging.tuning();
  // A table and a kernel cost more than a few calls.
  if (totals.count < tuning.pieces_from) return Layout::as_views;

  if (!totals.average_at_most(tuning.small_piece_bytes)) return Layout::as_views;
  if (totals.largest > tables::largest_piece(tuning)) return Layout::as_views;
  if (has_pageable(source, target)) return Layout::packed;
  if (range_is_worth_uploading(tuning, source, totals)) return Layout::upload_range;
  if (kernels_reach(staging, source) && kernels_reach(staging, target)) return Layout::directly;
  return pinned_pieces_are_worth_packing(source, totals) ? Layout::packed : Layout::as_views;
}

}  // namespace

void Transfer::Engine::check(Queue const& queue, View source, View target, std::span<Piece const> pieces) {
  queue.check_ends(source, target);
  add_up(source, target, pieces);
}

Route Transfer::Engine::copy(Queue& queue, View source, View target, std::span<Piece const> pieces, Sharing sharing) {
  OwnCopies const own;
  queue.check_ends(source, target);
  auto& staging = staging_for(target);
  auto const totals = add_up(source, target, pieces);
  auto const layout = choose_layout(staging, source, target, totals);

  auto const copy_by_table = [&] {
    if (layout == Layout::upload_range) {
      tables::upload_range(staging, queue, source, target, pieces, totals.range_start, totals.range_size);
    } else if (layout == Layout::directly) {
      tables::copy_directly(staging, queue, source, target, pieces);
    } else if (source.on_host()) {
      tables::upload_packed(staging, queue, source, target, pieces);
    } else {
      tables::download_packed(staging, queue, source, target, pieces);
      return Staging::Left::nothing;
    }
    return Staging::Left::work;
  };
  auto route = Route::plain;
  if (layout != Layout::as_views && !queue.is_capturing() && suit_a_kernel(queue, source, target)) {
    auto const reservation = layout == Layout::packed ? finish_earlier_work(queue, sharing) : nullptr;
    if (staging.has_kernels() && staging.use(queue, Staging::Needs::ring_and_scratch, copy_by_table)) {
      return layout == Layout::packed ? Route::packed : Route::kernel;
    }
    route = Route::fallback;
  }

  std::vector<ViewPair> pairs;
  pairs.reserve(pieces.size());
  for (auto const& piece : pieces) {
    pairs.push_back({source.slice(piece.source, piece.size), target.slice(piece.target, piece.size)});
  }
  return std::max(route, copy(queue, pairs, sharing));
}

}  // namespace ferry
