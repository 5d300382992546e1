#include "transfer/ways.hpp"

#include "device/copy_rules.hpp"
#include "device/drain.hpp"
#include "transfer/launches.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t line_bytes = 64;
constexpr std::uint64_t packet_bytes = 256;

/// A download that starts off a cache line of the host's is slow. From a packet's boundary on it is at its best.
/// Returns the bytes before that boundary, or 0 if it is not worth a call of their own.
std::uint64_t head_of_download(Tuning const& tuning, View target) {
  auto const address = reinterpret_cast<std::uintptr_t>(target.data());
  auto const head = packet_bytes - address % packet_bytes;
  bool const split = target.size >= tuning.split_from && address % line_bytes != 0 && head < target.size;
  return split ? head : 0;
}

bool is_worth_realigning(Tuning const& tuning, View source, View target) {
  if (source.on_host() || target.on_host()) return false;
  bool const aligned = source.offset % 4 == 0 && target.offset % 4 == 0;
  return !aligned && source.size >= tuning.realign_from;
}

/// Through pageable memory, and slowly.
void upload_file_plainly(Queue& queue, CopyList const& list) {
  std::vector<std::byte> buffer(std::min(list.size(), MiB));
  // Earlier work may still write the file.
  queue.finish();
  DrainOnError const draining(queue);
  for (std::uint64_t position = 0; position < list.size(); position += buffer.size()) {
    list.for_each_in(position, buffer.size(), [&](ViewPair const& part, std::uint64_t offset) {
      auto const bytes = std::span(buffer).subspan(offset, part.source.size);
      list.file()->read(part.source.offset, bytes);
      queue.copy(host_view(bytes), part.target);
    });
    queue.finish();
  }
}

Route copy_by_driver(Staging& staging, Queue& queue, CopyList const& list) {
  auto route = Route::plain;
  if (list.file() != nullptr) {
    upload_file_plainly(queue, list);
    return route;
  }
  for (auto const& [source, target] : list.pairs())
    route = std::max(route, copy_unstaged(staging, queue, source, target));
  return route;
}

/// The driver is asked about each view as its turn comes, while the link is busy with those before.
Route copy_by_kernel(Staging& staging, Queue& queue, CopyList const& list) {
  auto route = Route::plain;
  std::vector<ViewPair> batch;
  auto const launch_batch = [&] {
    if (batch.size() == 1 && list.host_kind() != MemoryKind::device) {
      launch::copy_over_link(staging.device(), queue, batch[0].source, batch[0].target);
    } else {
      launch::copy_views(staging.device(), queue, batch);
    }
    batch.clear();
    route = Route::kernel;
  };
  for (auto const& pair : list.pairs()) {
    if (suit_a_kernel(queue, pair.source, pair.target)) {
      batch.push_back(pair);
    } else {
      queue.copy(pair.source, pair.target);
    }
    if (batch.size() == launch::views_at_once) launch_batch();
  }
  if (!batch.empty()) launch_batch();
  return route;
}

}  // namespace

Route copy_unstaged(Staging& staging, Queue& queue, View source, View target) {
  bool const pinned_download = target.on_host() && !has_pageable(source, target);
  auto const head = pinned_download ? head_of_download(staging.tuning(), target) : 0;
  bool const realign = is_worth_realigning(staging.tuning(), source, target) && staging.has_kernels() &&
                       queue.kernels_may_copy(source, target);
  if ((head == 0 && !realign) || !are_ordinary(queue, source, target)) {
    queue.copy(source, target);
    return Route::plain;
  }
  if (realign) {
    launch::copy_bytes(staging.device(), queue, source, target);
    return Route::kernel;
  }
  auto const rest = source.size - head;
  queue.copy(source.slice(0, head), target.slice(0, head));
  queue.copy(source.slice(head, rest), target.slice(head, rest));
  return Route::split;
}

Route carry_out(Staging& staging, Queue& queue, CopyList const& list, Choice choice) {
  switch (choice.way) {
    case Way::driver:
      return copy_by_driver(staging, queue, list);
    case Way::kernel:
      if (staging.has_kernels()) return copy_by_kernel(staging, queue, list);
      break;
    case Way::staged:
    case Way::staged_by_kernel:
      if (copy_staged(staging, queue, list, choice)) return Route::staged;
      break;
  }
  copy_by_driver(staging, queue, list);
  return Route::fallback;
}

}  // namespace ferry
