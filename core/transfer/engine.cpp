#include "transfer/engine.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "device/drain.hpp"
#include "transfer/launches.hpp"
#include "transfer/packing.hpp"

namespace ferry {
namespace {

/// A warp copies a piece, so longer ones are cut up to keep the whole device busy.
constexpr std::uint64_t longest_piece = 16 * KiB;
/// A cache miss costs the host about as much as copying this many bytes.
constexpr std::uint64_t effort_of_a_miss = 128;

Direction direction_from(View source) { return source.on_host() ? Direction::upload : Direction::download; }

}  // namespace

Transfer::Engine::~Engine() {
  try {
    if (stores_free_) stores_free_->wait();
  } catch (Error const&) {
    // The device is lost, and with it the work that used the memory.
  }
}

bool Transfer::Engine::with_stores(Queue& queue, bool on_device_too, std::function<void()> const& work) {
  std::scoped_lock const lock(mutex_);
  auto const have = [&](Store& store) {
    try {
      if (store.buffer.view().size == 0 && !store.refused) {
        store.buffer = device_->allocate(store.kind, store.data_bytes + tuning_.table_pieces * sizeof(Piece));
      }
    } catch (Unsupported const&) {
      store.refused = true;  // asking again would take longer than most copies
    }
    return !store.refused;
  };
  if (!have(pinned_) || (on_device_too && !have(on_device_))) return false;

  if (auto const earlier = std::move(stores_free_)) earlier->wait();
  DrainOnError const draining(queue);
  work();
  stores_free_ = queue.mark();
  return true;
}

void Transfer::Engine::pipe(Queue& queue, View remote, Direction direction, HostSide const& host,
                            std::uint64_t effort) {
  // Calls take turns through the ring, since the link is slow on memory that is still in a core's own cache.
  auto const size = std::min(round_up(remote.size, tuning_.share_bytes), tuning_.ring_bytes);
  if (ring_position_ + size > tuning_.ring_bytes) ring_position_ = 0;
  auto const ring = pinned_.data().slice(ring_position_, size);
  ring_position_ += size;
  Pipeline(tuning_, ring, queue, remote, direction, host).run(workers_, effort);
}

/// One copy of the range that holds all the pieces, and a kernel that spreads them from there.
void Transfer::Engine::upload_range(Queue& queue, View source, View target, std::span<Piece const> pieces,
                                    Piece range) {
  auto const landed = on_device_.data().slice(0, range.size);
  queue.copy(source.slice(range.source, range.size), landed);
  move_pieces(queue, landed, target, pieces, false, range.source);
}

void Transfer::Engine::stage(Queue& queue, View source, View target) {
  bool const upload = source.on_host();
  // Earlier work may still write the source. A download's threads wait for copies that are behind that work anyway.
  if (upload) queue.finish();
  bool const streaming = source.size >= tuning_.stream_downloads_from;
  auto const host = packing::whole(upload ? source : target, direction_from(source), streaming);
  bool const lapping = !upload && source.size > tuning_.ring_bytes;
  auto const effort = lapping ? tuning_.lapping_threads * tuning_.bytes_per_thread : source.size;
  pipe(queue, upload ? target : source, direction_from(source), host, effort);
}

/// Fills the table as often as it takes. Where pieces are packed, the table leads to or from the packed bytes.
void Transfer::Engine::move_pieces(Queue& queue, View source, View target, std::span<Piece const> pieces, bool pack,
                                   std::uint64_t origin) {
  auto* const table = reinterpret_cast<Piece*>(pinned_.table(0).data());
  auto const longest = std::min(longest_piece, tuning_.packed_bytes);
  bool const upload = source.on_host();
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  layout_.clear();
  for (auto const& whole : pieces) {
    for (std::uint64_t done = 0; done < whole.size; done += longest) {
      Piece piece{whole.source - origin + done, whole.target + done, std::min(longest, whole.size - done)};
      if (count == tuning_.table_pieces || (pack && bytes + piece.size > tuning_.packed_bytes)) {
        move_table(queue, source, target, std::exchange(count, 0), std::exchange(bytes, 0), pack);
        queue.finish();
        layout_.clear();
      }
      if (pack) layout_.push_back({std::exchange(upload ? piece.source : piece.target, bytes), bytes, piece.size});
      table[count++] = piece;
      bytes += piece.size;
    }
  }
  if (count != 0) move_table(queue, source, target, count, bytes, pack);
}

void Transfer::Engine::move_table(Queue& queue, View source, View target, std::uint64_t count, std::uint64_t bytes,
                                  bool pack) {
  bool const upload = source.on_host();
  if (pack && upload) queue.finish();
  auto const table = on_device_.table(count);
  queue.copy(pinned_.table(count), table);
  if (!pack) return launch::copy_pieces(*device_, queue, source, target, table, bytes);

  auto const packed = on_device_.data().slice(0, bytes);
  auto const host = packing::pieces(upload ? source : target, direction_from(source), layout_);
  if (!upload) launch::copy_pieces(*device_, queue, source, packed, table, bytes);
  pipe(queue, packed, direction_from(source), host, bytes + count * effort_of_a_miss);
  if (upload) launch::copy_pieces(*device_, queue, packed, target, table, bytes);
}

void Transfer::Engine::pack_rows(Queue& queue, View source, View target, Rect const& rect) {
  bool const upload = source.on_host();
  auto const most_rows = tuning_.packed_bytes / rect.row_bytes;
  for (std::uint64_t first = 0; first < rect.rows; first += most_rows) {
    auto part = rect;
    part.rows = std::min(most_rows, rect.rows - first);
    auto const from = source.slice(first * rect.source_pitch, part.source_extent());
    auto const to = target.slice(first * rect.target_pitch, part.target_extent());
    auto const packed = on_device_.data().slice(0, part.rows * rect.row_bytes);
    auto const host_pitch = std::exchange(upload ? part.source_pitch : part.target_pitch, rect.row_bytes);
    auto const host = packing::rows(upload ? from : to, direction_from(source), rect.row_bytes, host_pitch);

    upload ? queue.finish() : launch::copy_rows(*device_, queue, from, packed, part);
    pipe(queue, packed, direction_from(source), host, packed.size + part.rows * effort_of_a_miss);
    if (upload) launch::copy_rows(*device_, queue, packed, to, part);
  }
}

}  // namespace ferry
