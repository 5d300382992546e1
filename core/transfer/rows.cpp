// A copy of rows that lie a pitch apart.

#include <algorithm>

#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/launches.hpp"
#include "transfer/staged.hpp"

namespace ferry {
namespace {

/// The threads pack the rows, and a kernel spreads them on the device.
void upload_rows(Staging& staging, Queue& queue, View source, View target, Rect const& rect) {
  auto const packed = staging.scratch(rect.rows * rect.row_bytes);
  auto const gather = gather_runs(source, Runs::of_rows(rect.rows, rect.row_bytes, rect.source_pitch));
  auto spreading = rect;
  spreading.source_pitch = rect.row_bytes;

  staging.upload(queue, gather, packed, packing_effort(packed.size, rect.rows));
  launch::copy_rows(staging.device(), queue, packed, target, spreading);
}

/// A kernel packs the rows, and the threads spread them on the host.
void download_rows(Staging& staging, Queue& queue, View source, View target, Rect const& rect) {
  auto const packed = staging.scratch(rect.rows * rect.row_bytes);
  auto const scatter = scatter_runs(target, Runs::of_rows(rect.rows, rect.row_bytes, rect.target_pitch), false);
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
    // The rows before these may still be in the ring.
    if (first != 0) queue.finish();
    auto part = rect;
    part.rows = std::min(most_rows, rect.rows - first);
    auto const from = source.slice(first * rect.source_pitch, part.source_extent());
    auto const to = target.slice(first * rect.target_pitch, part.target_extent());
    copy(staging, queue, from, to, part);
  }
}

/// Returns false, having done nothing, if the memory can't be had, or other work could see a part of the rows.
bool stage_rows(Staging& staging, Queue& queue, ViewPair ends, Rect const& rect, Sharing sharing) {
  auto const& tuning = staging.tuning();
  auto const bytes = rect.rows * rect.row_bytes;
  auto const direction = ends.source.on_host() ? Direction::upload : Direction::download;
  bool const upload = direction == Direction::upload;
  bool const gaps_on_device = (upload ? ends.target : ends.source).size != bytes;
  if (!gaps_on_device) {
    auto const on_host = Runs::of_rows(rect.rows, rect.row_bytes, upload ? rect.source_pitch : rect.target_pitch);
    return stage_runs(staging, queue, ends, on_host, sharing);
  }

  Stager const stager(staging, queue, {Way::staged}, sharing);
  bool const stay_whole = stager.is_alone() || bytes <= tuning.packed_bytes;
  if (!stay_whole || !queue.kernels_may_copy(ends.source, ends.target) || !staging.has_kernels()) return false;
  return staging.use(queue, Staging::Needs::ring_and_scratch, [&] {
    copy_packed_rows(staging, queue, ends.source, ends.target, rect);
    return left_by(direction);
  });
}

bool rows_are_worth_packing(Staging const& staging, View source, View target, Rect const& rect) {
  auto const& tuning = staging.tuning();
  // On pinned memory the copy engine walks rows as fast as a kernel does, however narrow they are.
  if (!has_pageable(source, target)) return false;
  if (rect.row_bytes > tuning.packed_bytes) return false;
  bool const many_and_narrow = rect.rows >= tuning.rows_from && rect.row_bytes <= tuning.narrow_row_bytes;
  return many_and_narrow || rect.rows * rect.row_bytes >= staging.least_to_try();
}

}  // namespace

Route Transfer::Engine::copy(Queue& queue, View source, View target, Rect const& rect, Sharing sharing) {
  OwnCopies const own;
  queue.check_ends(source, target);
  source = source.slice(0, rect.source_extent());
  target = target.slice(0, rect.target_extent());
  auto const bytes = rect.rows * rect.row_bytes;
  bool const without_gaps = source.size == bytes && target.size == bytes;
  if (without_gaps) return copy(queue, source, target, sharing);

  auto route = Route::plain;
  if (rows_are_worth_packing(staging_for(target), source, target, rect) && !queue.is_capturing() &&
      are_ordinary(queue, source, target)) {
    if (stage_rows(staging_for(target), queue, {source, target}, rect, sharing)) return Route::packed;
    route = Route::fallback;
  }
  queue.copy(source, target, rect);
  return route;
}

}  // namespace ferry
