#include "chase.hpp"

#include <bit>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "patterns.hpp"
#include "results/query.hpp"
#include "shapes.hpp"

namespace ferry::suites {

void measure_chase(Trial& trial, MemoryKind kind, std::size_t owner) {
  constexpr std::uint64_t stride = 128;         // the longest cache line
  constexpr std::uint64_t fewest_steps = 4099;  // a prime, so that a chase that never moved ends at the wrong node
  auto& device = trial.device();
  auto const nodes = trial.number("size") / stride;
  if (nodes == 0) throw Unsupported(fmt::format("a chase needs a size of at least {} bytes", stride));
  if (kind != MemoryKind::device) device.require(Feature::host_kernels);
  if (device.info().kind != DeviceKind::cpu && nodes * stride <= device.info().cache_bytes.value_or(0)) {
    trial.warn(cache_warning(*device.info().cache_bytes));
  }

  auto const ring = trial.scratch(kind, nodes * stride, 0, owner);
  // Should linking it fail in silence, the chase must stay inside the ring, so that the check can say so.
  if (ring.on_host()) {
    std::fill_n(ring.data(), ring.size, std::byte{});
  } else {
    trial.queue(owner).fill(ring, {});
  }
  auto const place = trial.scratch(MemoryKind::device, 16);
  auto const& link = trial.device(owner).kernel("link_ring");
  trial.queue(owner).launch(link, link.grid_for(nodes),
                            {ring, nodes, static_cast<std::uint64_t>(std::bit_width(nodes - 1)), stride});
  trial.queue(owner).finish();
  trial.queue().fill(place, {});

  // Each sample goes on where the last one stopped, or all would find the same few nodes in the cache.
  auto const& chase = device.kernel("chase");
  std::uint64_t taken = 0;
  auto const go_on = [&](Queue& queue, std::uint64_t times) {
    queue.launch(chase, {}, {ring, place, times * fewest_steps});
    taken += times * fewest_steps;
  };
  // A launch may start with an empty first-level cache, which only a long chase outweighs.
  auto const times = enough_repeats(trial, go_on, 512, long_launch) | 1U;
  trial.measure({.steps = times * fewest_steps, .never_blocks = true, .prepares = true},
                [&](Queue& queue) { go_on(queue, times); });
  trial.expect([&] {
    auto const rank = download<std::uint64_t>(trial.queue(), place).back();
    if (rank == taken % nodes) return;
    throw WrongData(fmt::format("wrong data: the chase ended at node {}, not {}", rank, taken % nodes));
  });
}

}  // namespace ferry::suites
