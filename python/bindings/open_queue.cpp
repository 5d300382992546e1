#include "open_queue.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/quantity.hpp"
#include "device/drain.hpp"
#include "gil.hpp"

namespace ferry::python {
namespace {

using namespace std::chrono_literals;

/// Between two looks for Ctrl-C. The link rests for a moment at each.
constexpr std::uint64_t bytes_between_signals = 512 * MiB;
constexpr auto time_between_signals = 20ms;
/// Up to this, a wait is short enough for a sleep to show in it.
constexpr auto longest_spin = 2ms;
/// Less goes in one command in any case.
constexpr std::uint64_t private_from = MiB;

bool are_large_and_pageable(Copies const& copies) {
  std::uint64_t bytes = 0;
  bool are_pageable = true;
  auto const count = [&](ViewPair const& pair) {
    are_pageable &= pair.source.kind == MemoryKind::pageable;
    bytes += pair.target.size;
  };
  for (auto const& pair : copies.whole) count(pair);
  for (auto const& each : copies.with_gaps) count(each.views);
  return are_pageable && bytes >= private_from;
}

ViewPair part_of(ViewPair const& pair, std::uint64_t start, std::uint64_t size) {
  return {pair.source.slice(start, size), pair.target.slice(start, size)};
}

FilePart part_of(FilePart const& part, std::uint64_t start, std::uint64_t size) {
  return {part.offset + start, part.target.slice(start, size)};
}

/// Hands the items that it is given to `copy` a stretch at a time, with a look for Ctrl-C between the stretches.
template <typename Item>
class Stretches {
 public:
  explicit Stretches(std::function<void(std::vector<Item> const&)> copy) : copy_(std::move(copy)) {}

  /// Other work must see all of it or none.
  void add_whole(Item const& item) {
    make_room();
    stretch_.push_back(item);
    room_ -= std::min(item.target.size, room_);
  }

  void add_in_parts(Item const& item) {
    for (std::uint64_t done = 0; done < item.target.size;) {
      make_room();
      auto const size = std::min(item.target.size - done, room_);
      add_whole(part_of(item, done, size));
      done += size;
    }
  }

  void flush() {
    if (!stretch_.empty()) copy_(stretch_);
    stretch_.clear();
    room_ = bytes_between_signals;
  }

 private:
  void make_room() {
    if (room_ != 0) return;
    flush();
    check_signals();
  }

  std::function<void(std::vector<Item> const&)> copy_;
  std::vector<Item> stretch_;
  std::uint64_t room_ = bytes_between_signals;
};

}  // namespace

void OpenQueue::refuse_capture() {
  if (!queue_->is_capturing()) return;
  throw UsageError("the stream is capturing a graph, and this copy would have to wait for it; copy before the capture");
}

void OpenQueue::await_work() {
  refuse_capture();
  if (!queue_->is_idle()) wait();
}

// A CUDA stream that is idle may still have to wait for the legacy stream, or that one for others. A marker does.
void OpenQueue::wait() {
  refuse_capture();
  auto const marker = queue_->mark();
  auto const start = std::chrono::steady_clock::now();
  auto checked = start;
  while (!marker->reached()) {
    auto const now = std::chrono::steady_clock::now();
    if (now - checked >= time_between_signals) {
      check_signals();
      checked = now;
    }
    if (now - start < longest_spin) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(50us);
    }
  }
}

void OpenQueue::copy(Copies const& copies, bool targets_are_new) {
  for (auto const& [source, target] : copies.whole) queue_->check_copy(source, target);
  for (auto const& each : copies.with_gaps) queue_->check_ends(each.views.source, each.views.target);
  bool const unseen = targets_are_new && are_large_and_pageable(copies);
  unseen ? wait() : await_work();

  auto& queue = unseen ? *device_->private_queue : *queue_;
  auto const sharing = unseen ? Sharing::alone : Sharing::shared;
  DrainOnError const draining(queue);
  Stretches<ViewPair> stretches([&](std::vector<ViewPair> const& stretch) {
    if (stretch.size() == 1) {
      device_->transfer.copy(queue, stretch[0].source, stretch[0].target, sharing);
    } else {
      device_->transfer.copy(queue, stretch, sharing);
    }
    device_->finish_copy(queue);
  });
  for (auto const& pair : copies.whole) unseen ? stretches.add_in_parts(pair) : stretches.add_whole(pair);
  stretches.flush();

  for (auto const& each : copies.with_gaps) {
    if (each.views.target.size >= private_from) check_signals();
    auto const copy_places = [&](auto const& places) {
      device_->transfer.copy(queue, each.views.source, each.views.target, places, sharing);
    };
    std::visit(copy_places, each.places);
  }
  if (!copies.with_gaps.empty()) device_->finish_copy(queue);
}

void OpenQueue::copy_by_driver(View source, View target) {
  await_work();
  queue_->copy(source, target);
  finish();
}

void OpenQueue::read(SourceFile const& file, std::function<std::optional<FilePart>()> const& next_part) {
  wait();
  PendingCopy in_flight;
  Stretches<FilePart> stretches([&](std::vector<FilePart> const& stretch) {
    auto const next = device_->transfer.copy_async(*device_->private_queue, file, stretch);
    in_flight.wait();
    in_flight = next;
  });
  while (auto const part = next_part()) stretches.add_in_parts(*part);
  stretches.flush();
  in_flight.wait();
}

}  // namespace ferry::python
