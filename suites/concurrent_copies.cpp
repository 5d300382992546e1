#include <ferry/suites.hpp>

#include "methods.hpp"

namespace ferry::suites {
namespace {

/// Lanes that run together, and are all checked.
class Traffic {
 public:
  explicit Traffic(Trial& trial) : trial_(trial) {}

  /// `payload` is what the target must hold in the end.
  void add(std::string name, std::size_t device, Lane lane, View payload, View target) {
    lane.name = std::move(name);
    lane.device = device;
    lanes_.push_back(std::move(lane));
    checks_.push_back({payload, target});
  }

  void measure() {
    trial_.measure(lanes_);
    for (auto const& ends : checks_) trial_.expect_equal(ends.source, ends.target);
  }

 private:
  Trial& trial_;
  std::vector<Lane> lanes_;
  std::vector<Ends> checks_;
};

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

void peer(Trial& trial) {
  auto const size = trial.number("size");
  Traffic traffic(trial);
  for (std::size_t from = 0; from < (trial.choice("direction") == "both" ? 2 : 1); ++from) {
    auto const to = 1 - from;
    auto const payload = trial.payload(MemoryKind::device, size, 0, from);
    Ends const ends{trial.scratch(MemoryKind::device, size, 0, from),
                    trial.destination(MemoryKind::device, size, 0, to)};
    // OpenCL keeps the source on the far device after one copy. Writing it again brings it home.
    trial.before_each([&trial, from, payload, ends](Queue&) { trial.queue(from).copy(payload, ends.source); });
    auto lane = copy_lane(trial, Method::driver, ends);
    lane.work.inside_device = false;
    lane.work.never_blocks = false;  // without a direct path the driver stages it
    traffic.add("to " + trial.device(to).info().id, to, lane, payload, ends.target);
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
      {.name = "peer:copy",
       .run = peer,
       .axes = {Axis::bytes("size", "64MiB"),
                {.name = "direction",
                 .kind = Axis::Kind::choice,
                 .defaults = "one-way,both",
                 .choices = {"one-way", "both"}},
                depth_axis()},
       .summary = "Between every pair of one backend's devices.",
       .reach = Reach::each_pair},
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
