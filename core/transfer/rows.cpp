// A copy of rows that lie a pitch apart.

#include <algorithm>

#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/launches.hpp"

namespace ferry {
namespace {

/// The threads pack the rows, and a kernel spreads them on the device.
void upload_rows(Staging& staging, Queue& queue, View source, View target, Rect const& rect) {
  auto const packed = staging.scratch(rect.rows * rect.row_bytes);
  auto const gather = gather_rows(source, rect.row_bytes, rect.source_pitch);
  auto spreading = rect;
  spreading.source_pitch = rect.row_bytes;

  // The rows before these may still be in the ring.
  queue.finish();
  staging.upload(queue, gather, packed, packing_effort(packed.size, rect.rows));
  launch::copy_rows(staging.device(), queue, packed, target, spreading);
}

/// A kernel packs the rows, and the threads spread them on the host.
void download_rows(Staging& staging, Queue& queue, View source, View target, Rect const& rect) {
  auto const packed = staging.scratch(rect.rows * rect.row_bytes);
  auto const scatter = scatter_rows(target, rect.row_bytes, rect.target_pitch);
  auto packing = rect;
  packing.target_pitch = rect.row_bytes;

  launch::copy_rows(staging.device(), queue, source, packed, packing);
  staging.download(queue, packed, scatter, packing_effort(packed.size, rect.rows));
}

/// Takes as many rows at a time as the scratch memory holds.
void copy_packed_rows(Staging& staging, Queue& queue, View source, View target, Rect const& rect) {
  auto* const copy = source.on_host() ? upload_rows : download_rows;
  auto const most_rows = staging.tuning().packed_bytes / rect.row_bytes;
  for (std::uint64_t first = 0; first < rect.rows; first += most_rows) {
    auto part = rect;
    part.rows = std::min(most_rows, rect.rows - first);
    auto const from = source.slice(first * rect.source_pitch, part.source_extent());
    auto const to = target.slice(first * rect.target_pitch, part.target_extent());
    copy(staging, queue, from, to, part);
  }
}

bool rows_are_worth_packing(Tuning const& tuning, View source, View target, Rect const& rect) {
  // On pinned memory the copy engine walks rows as fast as a kernel does, however narrow they are.
  if (!has_pageable(source, target)) return false;
  if (rect.row_bytes > tuning.packed_bytes) return false;
  bool const many_and_narrow = rect.rows >= tuning.rows_from && rect.row_bytes <= tuning.narrow_row_bytes;
  return many_and_narrow || rect.rows * rect.row_bytes >= tuning.staged_from;
}

}  // namespace

Route Transfer::Engine::copy(Queue& queue, View source, View target, Rect const& rect, Overlap overlap) {
  queue.check_ends(source, target);
  source = source.slice(0, rect.source_extent());
  target = target.slice(0, rect.target_extent());
  auto const bytes = rect.rows * rect.row_bytes;
  bool const without_gaps = source.size == bytes && target.size == bytes;
  if (without_gaps) return copy(queue, source, target, overlap);

  auto route = Route::plain;
  if (rows_are_worth_packing(tuning(), source, target, rect) && !queue.is_capturing() &&
      suit_a_kernel(queue, source, target)) {
    auto& staging = staging_for(target);
    auto const pack = [&] { copy_packed_rows(staging, queue, source, target, rect); };
    if (staging.use_with_threads(queue, Staging::Needs::everything, pack)) return Route::packed;
    route = Route::fallback;
  }
  queue.copy(source, target, rect);
  return route;
}

}  // namespace ferry
