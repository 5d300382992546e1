// Chooses the way for each copy.

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/launches.hpp"

namespace ferry {
namespace {

constexpr unsigned most_threads = 12;  // more only crowd the memory
/// A download that starts on this boundary of the host's memory crosses the link in whole packets.
constexpr std::uint64_t packet_bytes = 256;
/// Above this, a call for each piece of pinned memory costs less than the host takes to pack it.
constexpr std::uint64_t packed_piece_bytes = 16 * KiB;

/// The CPU reads write-combined memory a hundred times slower than any other.
bool host_can_pack(View source, View target) {
  return source.on_host() != target.on_host() && source.kind != MemoryKind::write_combined;
}

struct Survey {
  std::uint64_t bytes = 0;
  Piece range{};  ///< of the source, from the first piece to the last
};

/// Throws UsageError for a piece that lies outside its view.
Survey survey(View source, View target, std::span<Piece const> pieces) {
  std::uint64_t bytes = 0;
  auto first = source.size;
  std::uint64_t end = 0;
  for (auto const& piece : pieces) {
    bytes += source.slice(piece.source, piece.size).size;
    std::ignore = target.slice(piece.target, piece.size);
    first = std::min(first, piece.source);
    end = std::max(end, piece.source + piece.size);
  }
  return {bytes, {.source = first, .size = end - std::min(first, end)}};
}

}  // namespace

std::string_view to_string(Route route) {
  return std::to_array({"plain", "staged", "split", "kernel", "packed", "fallback"})
      .at(static_cast<std::size_t>(route));
}

Tuning tuning_for(DeviceInfo const& device, TransferOptions const& options) {
  Tuning tuning;
  tuning.threads = std::min(usable_cpus(), options.threads != 0 ? options.threads : most_threads);
  // One thread is what the driver stages with.
  if (tuning.threads == 1) tuning.staged_from = Tuning::never;
  if (device.kind != DeviceKind::gpu) {
    // With no link to hide, staging only adds a copy. Saving the cost of many calls still pays.
    tuning.staged_from = tuning.split_from = tuning.realign_from = tuning.rows_from = Tuning::never;
    tuning.small_piece_bytes = 4 * KiB;
    tuning.pieces_from = 64;
  }
  // OpenCL's kernels reach only host memory that they know as a buffer, which a caller's address doesn't name.
  tuning.kernels_on_host = device.backend != "opencl";
  return tuning;
}

bool Transfer::Engine::kernels_reach(View view) const {
  return !view.on_host() ||
         (view.kind != MemoryKind::pageable && tuning_.kernels_on_host && device_->supports(Feature::host_kernels));
}

Route Transfer::Engine::copy(Queue& queue, View source, View target) {
  require_copyable(source, target);
  auto const size = source.size;
  auto route = Route::plain;
  if (has_pageable(source, target)) {
    if (size >= tuning_.staged_from) {
      if (with_stores(queue, false, [&] { stage(queue, source, target); })) return Route::staged;
      route = Route::fallback;
    }
  } else if (target.on_host()) {
    auto const head = -reinterpret_cast<std::uintptr_t>(target.data()) % packet_bytes;
    if (size >= tuning_.split_from && head % 64 != 0 && head < size) {
      queue.copy(source.slice(0, head), target.slice(0, head));
      queue.copy(source.slice(head, size - head), target.slice(head, size - head));
      return Route::split;
    }
  } else if (!source.on_host() && size >= tuning_.realign_from && (source.offset | target.offset) % 4 != 0) {
    launch::copy_bytes(*device_, queue, source, target);
    return Route::kernel;
  }
  queue.copy(source, target);
  return route;
}

Route Transfer::Engine::copy(Queue& queue, View source, View target, std::span<Piece const> pieces) {
  require_device_end(source, target);
  auto const [bytes, range] = survey(source, target, pieces);
  bool const small = bytes <= pieces.size() * tuning_.small_piece_bytes;
  auto route = Route::plain;
  std::function<void()> work;
  if (pieces.size() < tuning_.pieces_from) {
    // A table and a kernel cost more than a few calls.
  } else if (small && source.on_host() && !has_pageable(source, target) && range.size <= tuning_.packed_bytes &&
             range.size <= bytes + bytes / 3) {
    // The copy engine reads the host so much faster than a kernel does that it pays to take narrow gaps along.
    route = Route::kernel;
    work = [&, range = range] { upload_range(queue, source, target, pieces, range); };
  } else if (small && kernels_reach(source) && kernels_reach(target)) {
    route = Route::kernel;
    work = [&] { move_pieces(queue, source, target, pieces, false); };
  } else if (has_pageable(source, target)
                 ? small || bytes >= tuning_.staged_from
                 : small && bytes <= pieces.size() * packed_piece_bytes && host_can_pack(source, target)) {
    route = Route::packed;
    work = [&] { move_pieces(queue, source, target, pieces, true); };
  }
  if (work && with_stores(queue, true, work)) return route;

  route = work ? Route::fallback : Route::plain;
  for (auto const& piece : pieces) {
    auto const taken = copy(queue, source.slice(piece.source, piece.size), target.slice(piece.target, piece.size));
    route = std::max(route, taken);
  }
  return route;
}

Route Transfer::Engine::copy(Queue& queue, View source, View target, Rect const& rect) {
  require_device_end(source, target);
  source = source.slice(0, rect.source_extent());
  target = target.slice(0, rect.target_extent());
  auto const bytes = rect.rows * rect.row_bytes;
  if (source.size == bytes && target.size == bytes) return copy(queue, source, target);

  // On pinned memory the copy engine walks rows as fast as a kernel does, however narrow they are.
  bool const narrow = rect.row_bytes <= tuning_.narrow_row_bytes && rect.rows >= tuning_.rows_from;
  bool const pack = has_pageable(source, target) && (narrow || bytes >= tuning_.staged_from) &&
                    rect.row_bytes <= tuning_.packed_bytes;
  if (pack && with_stores(queue, true, [&] { pack_rows(queue, source, target, rect); })) return Route::packed;
  queue.copy(source, target, rect);
  return pack ? Route::fallback : Route::plain;
}

Transfer::Transfer(std::shared_ptr<Device> device, TransferOptions const& options) {
  if (!device) throw UsageError("a Transfer needs a device");
  auto const tuning = tuning_for(device->info(), options);
  engine_ = std::make_shared<Engine>(std::move(device), tuning);
}

Route Transfer::copy(Queue& queue, View source, View target) { return engine_->copy(queue, source, target); }

Route Transfer::copy(Queue& queue, View source, View target, std::span<Piece const> pieces) {
  return engine_->copy(queue, source, target, pieces);
}

Route Transfer::copy(Queue& queue, View source, View target, Rect const& rect) {
  return engine_->copy(queue, source, target, rect);
}

}  // namespace ferry
