#include <ferry/suites.hpp>

#include "peers.hpp"
#include "traffic.hpp"

namespace ferry::suites {
namespace {

void duplex(Trial& trial) {
  Traffic traffic(trial);
  for (auto const direction : {Direction::upload, Direction::download}) {
    auto const ends = take_ends(trial, direction, trial.number("size"));
    traffic.add(direction == Direction::upload ? "upload" : "download", 0, copy_lane(trial, method_of(trial), ends),
                ends.source, ends.target);
  }
  traffic.measure();
}

void all_devices(Direction direction, Trial& trial) {
  Traffic traffic(trial);
  for (std::size_t device = 0; device < trial.device_count(); ++device) {
    auto const ends = take_ends(trial, direction, trial.number("size"), 0, device);
    traffic.add(trial.device(device).info().id, device, copy_lane(trial, Method::driver, ends), ends.source,
                ends.target);
  }
  traffic.measure();
}

}  // namespace

std::vector<Case> concurrent_copies() {
  std::vector const all_axes{Axis::bytes("size", "64MiB"), Axis::host_memory("pinned"), depth_axis()};
  return {
      {.name = "duplex:both",
       .run = duplex,
       .axes = {Axis::bytes("size", "128MiB"), Axis::host_memory("pageable,pinned"), method_axis({Method::driver}),
                depth_axis()},
       .summary = "Upload and download at once, from two threads on two queues."},
      peer_copy(),
      {.name = "all:upload",
       .run = std::bind_front(all_devices, Direction::upload),
       .axes = all_axes,
       .summary = "To every device at once, which exposes a shared link.",
       .reach = Reach::all_devices},
      {.name = "all:download",
       .run = std::bind_front(all_devices, Direction::download),
       .axes = all_axes,
       .summary = "From every device at once.",
       .reach = Reach::all_devices},
  };
}

}  // namespace ferry::suites
