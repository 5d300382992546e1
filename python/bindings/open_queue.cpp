#include "open_queue.hpp"

#include <chrono>
#include <thread>
#include <utility>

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
/// A smaller copy goes to the driver whatever its memory, so the driver needn't be asked about that.
constexpr std::uint64_t classified_from = 256 * KiB;

View on_device(Handle address, std::uint64_t size) {
  return {from_handle<void*>(address), 0, size, MemoryKind::device};
}

ViewPair part_of(ViewPair const& pair, std::uint64_t start, std::uint64_t size) {
  return {pair.source.slice(start, size), pair.target.slice(start, size)};
}

FilePart part_of(FilePart const& part, std::uint64_t start, std::uint64_t size) {
  return {part.offset + start, part.target.slice(start, size)};
}

/// Hands the list to `copy` a stretch at a time, with a look for Ctrl-C between them.
template <typename Item, typename Copy>
void in_stretches(std::vector<Item> const& items, Copy const& copy) {
  std::vector<Item> stretch;
  auto room = bytes_between_signals;
  for (auto const& item : items) {
    for (std::uint64_t done = 0; done < item.target.size;) {
      if (room == 0) {
        copy(std::exchange(stretch, {}));
        check_signals();
        room = bytes_between_signals;
      }
      auto const size = std::min(item.target.size - done, room);
      stretch.push_back(part_of(item, done, size));
      done += size;
      room -= size;
    }
  }
  if (!stretch.empty()) copy(stretch);
}

}  // namespace

void OpenQueue::refuse_capture() {
  if (!queue_->is_capturing()) return;
  throw UsageError("the stream is capturing a graph, and this copy would have to wait for it; copy before the capture");
}

void OpenQueue::classify(std::vector<ViewPair>& pairs) {
  for (auto& [source, target] : pairs) {
    queue_->check_copy(source, target);
    if (source.on_host()) source = device_->classify(source);
    if (target.on_host()) target = device_->classify(target);
  }
}

// A driver's own wait can't be interrupted.
void OpenQueue::wait() {
  refuse_capture();
  if (queue_->is_idle()) return;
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

void OpenQueue::copy(std::vector<ViewPair> pairs) {
  classify(pairs);
  wait();
  DrainOnError const draining(*queue_);
  in_stretches(pairs, [&](std::vector<ViewPair> const& stretch) {
    if (stretch.size() == 1) {
      device_->transfer.copy(*queue_, stretch[0].source, stretch[0].target);
    } else {
      device_->transfer.copy(*queue_, stretch);
    }
    device_->finish_copy(*queue_);
  });
}

void OpenQueue::upload(Handle source, Handle target, std::uint64_t size) {
  copy_one(host_view(from_handle<void*>(source), size), on_device(target, size));
}

void OpenQueue::download(Handle source, Handle target, std::uint64_t size) {
  copy_one(on_device(source, size), host_view(from_handle<void*>(target), size));
}

void OpenQueue::copy_one(View source, View target) {
  if (source.size >= classified_from) return copy({{device_->classify(source), device_->classify(target)}});
  wait();
  queue_->copy(source, target);
  device_->finish_copy(*queue_);
}

void OpenQueue::read(SourceFile const& file, std::vector<FilePart> const& parts) {
  wait();
  DrainOnError const draining(*queue_);
  in_stretches(parts, [&](std::vector<FilePart> const& stretch) {
    device_->transfer.copy(*queue_, file, stretch);
    device_->finish_copy(*queue_);
  });
}

PendingCopy OpenQueue::start(std::vector<ViewPair> pairs) {
  classify(pairs);
  refuse_capture();
  return device_->transfer.copy_async(*queue_, pairs);
}

}  // namespace ferry::python
