#include "transfer/staged.hpp"

#include "transfer/through_scratch.hpp"

namespace ferry {
namespace {

/// A call for each part of a chunk.
LinkCopy straight_to_ends(Queue& queue, CopyList const& list) {
  return [&](std::uint64_t position, View in_ring) {
    auto const parts = list.through(position, in_ring);
    if (parts.empty()) return queue.mark();
    for (auto const& part : std::span(parts).first(parts.size() - 1)) queue.copy(part.source, part.target);
    return queue.copy_and_mark(parts.back().source, parts.back().target);
  };
}

}  // namespace

Scope finish_earlier_work(Queue& queue, Sharing sharing) {
  if (sharing == Sharing::shared) return queue.finish_and_reserve();
  queue.finish();
  return nullptr;
}

Stager::Stager(Staging& staging, Queue& queue, Choice choice, Sharing sharing)
    : staging_(staging),
      queue_(queue),
      choice_(choice),
      reservation_(finish_earlier_work(queue, sharing)),
      alone_(sharing == Sharing::alone || reservation_ != nullptr) {}

/// A larger scratch would take the program's memory. One that is freed again stalls all of NVIDIA's queues.
bool Stager::takes(std::uint64_t size) const {
  return alone_ || queue_.has_relays() || size <= staging_.tuning().packed_bytes;
}

HostCopy Stager::host_copy_for(CopyList const& list) const {
  if (!list.is_download()) return gather_list(list);
  return scatter_list(list, list.size() >= staging_.tuning().stream_downloads_from);
}

bool Stager::copy(CopyList const& list, HostCopy const& on_host) {
  if (alone_) return run(Path::chunks, list, on_host);
  return run(queue_.has_relays() ? Path::relay : Path::scratch, list, on_host);
}

bool Stager::copy(CopyList const& list) { return copy(list, host_copy_for(list)); }

bool Stager::copy_with_kernels(CopyList const& list) {
  return run(Path::scratch_and_kernels, list, host_copy_for(list));
}

bool Stager::run(Path path, CopyList const& list, HostCopy const& on_host) {
  auto const& tuning = staging_.tuning();
  auto const direction = list.is_download() ? Direction::download : Direction::upload;
  bool const needs_scratch = path == Path::scratch || path == Path::scratch_and_kernels;
  bool refused = false;

  auto const copy = [&] {
    NewPages new_pages(list, tuning.new_pages_from);
    auto const threads = new_pages.any() ? tuning.most_threads : choice_.threads;
    auto pipeline = staging_.pipeline(queue_, direction, list.size(), threads);
    pipeline.crew.through_cache = choice_.through_cache;
    if (new_pages.any()) pipeline.crew.new_pages = &new_pages;

    if (path == Path::relay) {
      refused = !pipeline.run_as_relay(on_host, list);
      return Staging::Left::nothing;
    }
    pipeline.run_in_chunks(on_host, needs_scratch ? ThroughScratch(staging_, queue_, list, path != Path::scratch)
                                                  : straight_to_ends(queue_, list));
    return left_by(direction);
  };
  auto const needs = needs_scratch ? Staging::Needs::ring_and_scratch : Staging::Needs::ring;
  return staging_.use(queue_, needs, copy) && !refused;
}

bool stage_runs(Staging& staging, Queue& queue, ViewPair ends, Runs const& on_host, Sharing sharing) {
  auto const& tuning = staging.tuning();
  auto const bytes = on_host.bytes();
  auto const copy = ends.source.on_host() ? gather_runs(ends.source, on_host)
                                          : scatter_runs(ends.target, on_host, bytes >= tuning.stream_downloads_from);
  Stager stager(staging, queue, {Way::staged, tuning.threads_for(packing_effort(bytes, on_host.count()))}, sharing);
  // The list gives only the length of the host's end.
  ends.source.size = bytes;
  ends.target.size = bytes;
  return stager.takes(bytes) && stager.copy({ends.source, ends.target}, copy);
}

}  // namespace ferry
