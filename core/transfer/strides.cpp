// A copy of an array with any strides.

#include <algorithm>

#include "base/pages.hpp"
#include "device/drain.hpp"
#include "transfer/engine.hpp"
#include "transfer/staged.hpp"

namespace ferry {
namespace {

/// Through pageable memory, for an array that has no gaps on the device.
void pack_on_this_thread(Queue& queue, View source, View target, Runs const& on_host) {
  auto const size = on_host.bytes();
  require_host_room(size);
  std::vector<std::byte> buffer(size);
  auto const packed = host_view(buffer);
  Share const all{.position = 0, .slot = buffer, .read_soon = false};

  DrainOnError const draining(queue);
  if (source.on_host()) {
    // Earlier work may still write the source.
    queue.finish();
    gather_runs(source, on_host)(all);
    queue.copy(packed, target);
    queue.finish();
  } else {
    queue.copy(source, packed);
    queue.finish();
    scatter_runs(target, on_host, false)(all);
  }
}

/// Hands `copy` a part of the runs at a time, since the list of them all may be larger than the array.
template <typename Copy>
Route copy_as_pieces(MatchedRuns const& runs, std::uint64_t most_pieces, Copy copy) {
  auto route = Route::plain;
  RunCursor source(runs.source, 0);
  RunCursor target(runs.target, 0);
  std::vector<Piece> pieces;
  for (auto left = runs.source.count(); left != 0; left -= pieces.size()) {
    pieces.resize(std::min(left, most_pieces));
    for (auto& piece : pieces) {
      piece = {source.offset(), target.offset(), runs.source.run_bytes};
      source.advance(1);
      target.advance(1);
    }
    route = std::max(route, copy(pieces));
  }
  return route;
}

}  // namespace

Route Transfer::Engine::copy(Queue& queue, View source, View target, Strides const& strides, Sharing sharing) {
  OwnCopies const own;
  queue.check_ends(source, target);
  auto const runs = runs_of(strides, target.on_host() ? Leader::source : Leader::target);
  source = source.slice(0, runs.source.extent());
  target = target.slice(0, runs.target.extent());
  if (target.size < runs.target.bytes()) throw UsageError("the target's elements overlap each other");
  if (runs.source.steps.empty()) return copy(queue, source, target, sharing);

  auto const& on_host = source.on_host() ? runs.source : runs.target;
  auto const& on_device = source.on_host() ? runs.target : runs.source;
  bool const may_pack = source.on_host() != target.on_host() && on_device.are_packed() && !queue.is_capturing();
  auto const rect = runs.as_rect();
  if (rect && (!may_pack || rect->row_bytes <= tuning().packed_bytes))
    return copy(queue, source, target, *rect, sharing);
  if (!may_pack) {
    return copy_as_pieces(runs, tuning().table_pieces,
                          [&](std::span<Piece const> pieces) { return copy(queue, source, target, pieces, sharing); });
  }

  bool const worth_staging = packing_effort(on_host.bytes(), on_host.count()) >= tuning().staged_from;
  if (worth_staging && are_ordinary(queue, source, target) &&
      stage_runs(staging_for(target), queue, {source, target}, on_host, sharing)) {
    return Route::packed;
  }
  pack_on_this_thread(queue, source, target, on_host);
  return worth_staging ? Route::fallback : Route::plain;
}

}  // namespace ferry
