// Traffic between devices. A trial's devices are pairs: 0 with 1, 2 with 3, and so on.

#include "peers.hpp"

#include <ferry/suites.hpp>

#include "chase.hpp"
#include "shapes.hpp"
#include "traffic.hpp"

namespace ferry::suites {
namespace {

bool share_addresses(Device& first, Device& second) {
  if (first.info().id == second.info().id || (is_cpu(first) && is_cpu(second))) return true;
  return first.connect(second).direct.value_or(false);
}

/// OpenCL moves a buffer to the device that uses it, so that a write or a kernel would cross no link while it is timed.
void require_peer_access(Trial& trial) {
  bool const possible = trial.keep([&] {
    for (std::size_t first = 0; first < trial.device_count(); first += 2) {
      if (!share_addresses(trial.device(first), trial.device(first + 1))) return false;
    }
    return true;
  });
  if (!possible) throw Unsupported("the devices aren't known to reach each other's memory directly");
}

void add_copy(Trial& trial, Traffic& traffic, std::string name, std::size_t from, std::size_t to) {
  auto const size = trial.number("size");
  auto const method = method_of(trial);
  bool const pushed = trial.choice("access") == "write";
  if (pushed || method == Method::kernel) require_peer_access(trial);
  auto const payload = trial.payload(MemoryKind::device, size, 0, from);
  Ends const ends{trial.scratch(MemoryKind::device, size, 0, from), trial.destination(MemoryKind::device, size, 0, to)};
  // OpenCL keeps the source on the far device after one copy. Writing it again brings it home.
  trial.before_each([&trial, from, payload, ends](Queue&) { trial.queue(from).copy(payload, ends.source); });

  auto const mover = pushed ? from : to;
  auto lane = copy_lane(trial, method, ends, mover);
  lane.work.inside_device = false;
  lane.work.never_blocks = false;  // without a direct path the driver stages it
  traffic.add(std::move(name), mover, lane, payload, ends.target);
}

enum class Ways { out, back, both };

/// By the ends that tell it from the other lanes.
std::string lane_name(Trial const& trial, Ways ways, std::size_t from, std::size_t to) {
  auto const& source = trial.device(from).info().id;
  auto const& target = trial.device(to).info().id;
  if (ways == Ways::back) return "from " + source;
  return ways == Ways::both && trial.device_count() > 2 ? source + '>' + target : "to " + target;
}

void copy_in_pairs(Ways ways, Trial& trial) {
  Traffic traffic(trial);
  auto const add = [&](std::size_t from, std::size_t to) {
    add_copy(trial, traffic, lane_name(trial, ways, from, to), from, to);
  };
  for (std::size_t first = 0; first < trial.device_count(); first += 2) {
    if (ways != Ways::back) add(first, first + 1);
    if (ways != Ways::out) add(first + 1, first);
  }
  traffic.measure();
}

void read_from_peer(Trial& trial) {
  require_peer_access(trial);
  measure_chase(trial, MemoryKind::device, 1);
}

Axis quiet(Axis axis) {
  axis.quiet = true;
  return axis;
}

std::vector<Axis> peer_axes() {
  return {Axis::bytes("size", "64MiB"), quiet(method_axis({Method::driver, Method::kernel})),
          quiet(Axis::choice("access", {"read", "write"})), depth_axis()};
}

}  // namespace

Case peer_copy() {
  auto axes = peer_axes();
  axes.insert(axes.begin() + 1, {"direction", Axis::Kind::choice, "one-way,both", {"one-way", "both"}});
  return {
      .name = "peer:copy",
      .run = [](Trial& trial) { copy_in_pairs(trial.choice("direction") == "both" ? Ways::both : Ways::out, trial); },
      .axes = axes,
      .summary = "Between every pair of one backend's devices. The receiver reads, or the sender writes.",
      .reach = Reach::each_pair};
}

std::vector<Case> peer_traffic() {
  return {
      {.name = "peer:one-to-all",
       .run = std::bind_front(copy_in_pairs, Ways::out),
       .axes = peer_axes(),
       .summary = "From one device to all the others at once.",
       .reach = Reach::one_with_all},
      {.name = "peer:all-to-one",
       .run = std::bind_front(copy_in_pairs, Ways::back),
       .axes = peer_axes(),
       .summary = "To one device from all the others at once.",
       .reach = Reach::one_with_all},
      {.name = "peer:exchange",
       .run = std::bind_front(copy_in_pairs, Ways::both),
       .axes = peer_axes(),
       .summary = "Every device to every other, all at once.",
       .reach = Reach::all_pairs},
      {.name = "peer:latency",
       .run = read_from_peer,
       .axes = {Axis::bytes("size", "128MiB")},
       .summary = "One load of a kernel that chases pointers in its peer's memory.",
       .clock = Clock::device,
       .reach = Reach::each_pair},
  };
}

}  // namespace ferry::suites
