#include "transfer/launches.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"

namespace ferry::launch {
namespace {

Grid grid_for(Kernel const& kernel, std::uint64_t threads) {
  auto const block = std::bit_floor(std::min<std::uint64_t>(256, kernel.max_block()));
  return {divide_up(threads, block), block};
}

/// A thread for each byte of a small piece, and a warp for any other. A CPU gains nothing by sharing a piece out.
std::uint64_t team_bits(Device const& device, std::uint64_t size) {
  if (device.info().kind == DeviceKind::cpu) return 0;
  return static_cast<std::uint64_t>(std::bit_width(std::clamp<std::uint64_t>(size, 1, 32) - 1));
}

}  // namespace

void copy_bytes(Device& device, Queue& queue, View source, View target) {
  auto const& kernel = device.kernel("copy_bytes");
  // A word a thread. Some runtimes count threads in 32 bits, so beyond that each takes several.
  auto const threads = std::min(divide_up(source.size, 16), std::uint64_t{1} << 30U);
  queue.launch(kernel, grid_for(kernel, threads), {source, target, source.size});
}

void copy_pieces(Device& device, Queue& queue, View source, View target, View table, std::uint64_t bytes) {
  auto const& kernel = device.kernel("copy_pieces");
  auto const count = table.size / sizeof(Piece);
  auto const bits = team_bits(device, divide_up(bytes, count));
  queue.launch(kernel, grid_for(kernel, count << bits), {source, target, table, count, bits});
}

void copy_rows(Device& device, Queue& queue, View source, View target, Rect const& rect) {
  auto const& kernel = device.kernel("copy_rows");
  auto const bits = team_bits(device, rect.row_bytes);
  queue.launch(kernel, grid_for(kernel, rect.rows << bits),
               {source, target, rect.rows, rect.row_bytes, rect.source_pitch, rect.target_pitch, bits});
}

}  // namespace ferry::launch
