// A list of copies through the ring.

#include <algorithm>

#include "transfer/launches.hpp"
#include "transfer/ways.hpp"

namespace ferry {
namespace {

/// Moves the chunks of one list between the ring and the device's ends of its copies.
class ChunkMover {
 public:
  ChunkMover(Staging& staging, CopyList const& list, bool by_kernel, bool through_scratch)
      : staging_(staging), list_(list), by_kernel_(by_kernel), through_scratch_(through_scratch) {}

  std::unique_ptr<Marker> operator()(Queue& queue, std::uint64_t position, View in_ring) {
    pair_up(position, in_ring);
    if (by_kernel_) {
      move_by_kernel(queue);
      return queue.mark();
    }
    if (through_scratch_ && parts_.size() >= staging_.tuning().parts_for_kernel) {
      return move_through_scratch(queue, position, in_ring);
    }
    if (parts_.empty()) return queue.mark();
    for (auto const& part : std::span(parts_).first(parts_.size() - 1)) queue.copy(part.source, part.target);
    return queue.copy_and_mark(parts_.back().source, parts_.back().target);
  }

 private:
  /// Lists the copies between `packed` and the device's ends.
  void pair_up(std::uint64_t position, View packed) {
    parts_.clear();
    list_.for_each_in(position, packed.size, [&](ViewPair part, std::uint64_t offset) {
      auto& host_end = list_.is_download() ? part.target : part.source;
      host_end = packed.slice(offset, host_end.size);
      parts_.push_back(part);
    });
  }

  void move_by_kernel(Queue& queue) {
    if (parts_.size() == 1) {
      launch::copy_over_link(staging_.device(), queue, parts_[0].source, parts_[0].target);
    } else {
      launch::copy_views(staging_.device(), queue, parts_);
    }
  }

  /// The link rests between two calls, so it gets one, and a kernel does the rest inside the device.
  std::unique_ptr<Marker> move_through_scratch(Queue& queue, std::uint64_t position, View in_ring) {
    auto const scratch = staging_.scratch_beside(in_ring);
    pair_up(position, scratch);
    if (list_.is_download()) {
      launch::copy_views(staging_.device(), queue, parts_);
      return queue.copy_and_mark(scratch, in_ring);
    }
    queue.copy(in_ring, scratch);
    launch::copy_views(staging_.device(), queue, parts_);
    return queue.mark();
  }

  Staging& staging_;
  CopyList const& list_;
  bool by_kernel_;
  bool through_scratch_;
  std::vector<ViewPair> parts_;
};

void download_list(Pipeline pipeline, CopyList const& list, LinkCopy const& fetch) {
  auto const& tuning = pipeline.tuning;
  NewPages new_pages(list, tuning.new_pages_from);
  if (new_pages.any()) {
    pipeline.crew.new_pages = &new_pages;
    pipeline.crew.threads = tuning.most_threads;
  }
  pipeline.download(fetch, scatter_list(list, list.size() >= tuning.stream_downloads_from));
}

}  // namespace

bool copy_staged(Staging& staging, Queue& queue, CopyList const& list, Choice choice) {
  auto const& tuning = staging.tuning();
  auto const kernels_may_help = [&] {
    auto const is_open = [&](ViewPair const& pair) { return queue.kernels_may_copy(pair.source, pair.target); };
    return staging.has_kernels() && std::ranges::all_of(list.pairs(), is_open);
  };
  bool const by_kernel = choice.way == Way::staged_by_kernel && kernels_may_help();
  bool const many = list.pairs().size() > 1 && list.pairs().size() >= tuning.pieces_from;
  bool const through_scratch = !by_kernel && many && kernels_may_help() && staging.prepare(Staging::Needs::everything);
  LinkCopy const move = ChunkMover(staging, list, by_kernel, through_scratch);

  return staging.use_with_threads(queue, Staging::Needs::ring, [&] {
    auto pipeline = staging.pipeline(queue, list.size(), choice.threads);
    pipeline.crew.through_cache = choice.through_cache;
    // Chunks that need a kernel take turns on two queues.
    bool const launches = by_kernel || through_scratch;
    if (launches && staging.device().queues_share_buffers() && list.size() > tuning.chunk_bytes)
      pipeline.second_queue = &staging.second_queue();
    if (list.is_download()) {
      download_list(pipeline, list, move);
    } else {
      pipeline.upload(gather_list(list), move);
    }
  });
}

}  // namespace ferry
