// A copy of one range of bytes.

#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/launches.hpp"

namespace ferry {
namespace {

void upload_staged(Staging& staging, Queue& queue, View source, View target) {
  // The threads read the source at once, and earlier work may still write it.
  queue.finish();
  staging.upload(queue, gather_whole(source), target, source.size);
}

/// The threads write the target only after chunks have arrived, which are behind all earlier work.
void download_staged(Staging& staging, Queue& queue, View source, View target) {
  auto const& tuning = staging.tuning();
  bool const past_cache = source.size >= tuning.stream_downloads_from;
  auto const scatter = past_cache ? scatter_whole_past_cache(target) : scatter_whole(target);
  bool const laps_the_ring = source.size > tuning.ring_bytes;
  auto const effort = laps_the_ring ? tuning.lapping_threads * tuning.bytes_per_thread : source.size;
  staging.download(queue, source, scatter, effort);
}

Route copy_plainly(Queue& queue, View source, View target, Route route = Route::plain) {
  queue.copy(source, target);
  return route;
}

Route copy_pageable(Staging& staging, Queue& queue, View source, View target) {
  if (source.size < staging.tuning().staged_from) return copy_plainly(queue, source, target);

  auto* const copy = source.on_host() ? upload_staged : download_staged;
  if (staging.use(queue, Staging::Needs::ring, [&] { copy(staging, queue, source, target); })) return Route::staged;
  return copy_plainly(queue, source, target, Route::fallback);
}

/// A download that starts off a cache line of the host's is slow. From a packet's boundary on it is at its best.
Route download_pinned(Tuning const& tuning, Queue& queue, View source, View target) {
  constexpr std::uint64_t line_bytes = 64;
  constexpr std::uint64_t packet_bytes = 256;
  auto const address = reinterpret_cast<std::uintptr_t>(target.data());
  auto const head = packet_bytes - address % packet_bytes;
  bool const split = source.size >= tuning.split_from && address % line_bytes != 0 && head < source.size;
  if (!split) return copy_plainly(queue, source, target);

  auto const rest = source.size - head;
  queue.copy(source.slice(0, head), target.slice(0, head));
  queue.copy(source.slice(head, rest), target.slice(head, rest));
  return Route::split;
}

Route copy_inside_device(Staging const& staging, Queue& queue, View source, View target) {
  bool const aligned = source.offset % 4 == 0 && target.offset % 4 == 0;
  if (aligned || source.size < staging.tuning().realign_from) return copy_plainly(queue, source, target);

  launch::copy_bytes(staging.device(), queue, source, target);
  return Route::kernel;
}

}  // namespace

Route Transfer::Engine::copy(Queue& queue, View source, View target) {
  queue.check_copy(source, target);
  if (source.size == 0) return Route::plain;
  if (has_pageable(source, target)) return copy_pageable(staging_, queue, source, target);
  if (target.on_host()) return download_pinned(staging_.tuning(), queue, source, target);
  if (source.on_host()) return copy_plainly(queue, source, target);
  return copy_inside_device(staging_, queue, source, target);
}

}  // namespace ferry
