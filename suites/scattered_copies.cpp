#include <algorithm>
#include <random>

#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "base/arithmetic.hpp"
#include "base/pages.hpp"
#include "methods.hpp"

namespace ferry::suites {
namespace {

/// The check needs a list of every row.
std::vector<Piece> evenly_spaced(std::uint64_t count, std::uint64_t size, std::uint64_t pitch) {
  require_host_room(checked_bytes(count, sizeof(Piece)));
  std::vector<Piece> pieces(count);
  for (std::uint64_t i = 0; i < count; ++i) pieces[i] = {i * pitch, i * pitch, size};
  return pieces;
}

/// `shape` is a Rect or a list of Pieces, and `plain` copies it by the driver's calls.
void measure_shape(Trial& trial, Ends ends, std::uint64_t bytes, auto const& shape, Operation const& plain) {
  if (method_of(trial) == Method::driver) return trial.measure({.bytes = bytes}, plain);
  trial.measure({.bytes = bytes, .prepares = true},
                noting_route(trial, [&, &transfer = transfer_of(trial)](Queue& queue) {
                  return transfer.copy(queue, ends.source, ends.target, shape);
                }));
}

void rectangle(Direction direction, Trial& trial) {
  auto const pitch = trial.number("pitch");
  Rect const rect{trial.number("rows"), trial.number("row-bytes"), pitch, pitch};
  if (pitch < rect.row_bytes) {
    throw Unsupported(
        fmt::format("a pitch of {} is below the row's {} bytes; raise --axis pitch", pitch, rect.row_bytes));
  }
  // The last row has its padding too, since some runtimes refuse a rectangle without.
  auto const ends = take_ends(trial, direction, checked_bytes(rect.rows, pitch));

  measure_shape(trial, ends, rect.rows * rect.row_bytes, rect,
                [&](Queue& queue) { queue.copy(ends.source, ends.target, rect); });
  trial.expect_pieces(ends.source, ends.target, evenly_spaced(rect.rows, rect.row_bytes, pitch));
}

void batch(Direction direction, Trial& trial) {
  auto const size = trial.number("size");
  auto const count = trial.number("count");
  // Gaps and a shuffle on both sides keep the copies separate.
  auto const pitch = size + std::min<std::uint64_t>(size, 256);
  auto const ends = take_ends(trial, direction, checked_bytes(count, pitch));
  auto pieces = evenly_spaced(count, size, pitch);
  std::mt19937_64 random(trial.next_seed());
  std::ranges::shuffle(pieces, random);
  for (auto& piece : pieces) std::swap(piece.target, pieces[random() % count].target);

  measure_shape(trial, ends, count * size, pieces, [&](Queue& queue) {
    for (auto const& piece : pieces) {
      queue.copy(ends.source.slice(piece.source, size), ends.target.slice(piece.target, size));
    }
  });
  trial.expect_pieces(ends.source, ends.target, std::move(pieces));
}

}  // namespace

std::vector<Case> scattered_copies() {
  auto const method = method_axis({Method::driver, Method::tuned});
  std::vector const rect_axes{Axis::count("rows", "1024"), Axis::bytes("row-bytes", "1KiB"),
                              Axis::bytes("pitch", "4KiB"), Axis::host_memory("pageable"), method};
  // A runtime may hold a kilobyte for each queued copy.
  Axis const count{.name = "count", .defaults = "1000", .maximum = 1'000'000};
  std::vector const batch_axes{Axis::bytes("size", "1KiB"), count, Axis::host_memory("pageable"), method};
  return {
      {"upload:rect", std::bind_front(rectangle, Direction::upload), rect_axes, "A pitched 2D copy to the device."},
      {"download:rect", std::bind_front(rectangle, Direction::download), rect_axes, "A pitched 2D copy to the host."},
      {"upload:batch", std::bind_front(batch, Direction::upload), batch_axes, "Many separate copies to the device."},
      {"download:batch", std::bind_front(batch, Direction::download), batch_axes, "Many separate copies to the host."},
  };
}

}  // namespace ferry::suites
