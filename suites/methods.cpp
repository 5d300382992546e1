#include "methods.hpp"

#include <cstring>

#include "device/copy_rules.hpp"
#include "transfer/launches.hpp"

namespace ferry::suites {
namespace {

Operation by_kernel(Device& device, Ends ends) {
  if (has_pageable(ends.source, ends.target)) {
    throw Unsupported("a kernel can't reach pageable memory; use --memory pinned");
  }
  if (ends.source.on_host() || ends.target.on_host()) device.require(Feature::host_kernels);
  return [&device, ends](Queue& queue) { launch::copy_bytes(device, queue, ends.source, ends.target); };
}

/// A map alone may move nothing, so the copy is timed too.
Operation by_mapping(Device& device, Ends ends) {
  device.require(Feature::mapping);
  return [source = ends.source, target = ends.target](Queue& queue) {
    if (source.on_host()) {
      std::memcpy(queue.map(target, Access::overwrite).bytes.data(), source.data(), source.size);
    } else {
      std::memcpy(target.data(), queue.map(source, Access::read).bytes.data(), source.size);
    }
  };
}

/// So that no sample is one of the Transfer's trials. Returns the number of copies.
unsigned repeat_until_tuned(Transfer const& transfer, Queue& queue, std::function<Route(Queue&)> const& copy) {
  auto const steps = [&] { return transfer.tuning_report().kinds + transfer.tuning_report().trials; };
  for (unsigned copies = 1;; ++copies) {
    auto const before = steps();
    queue.finish();
    copy(queue);
    if (steps() == before) return copies;
  }
}

}  // namespace

Ends take_ends(Trial& trial, Direction direction, std::uint64_t size, std::uint64_t host_offset, std::size_t device) {
  // The device's side comes first, so that a size that it can't hold costs no time.
  if (direction == Direction::upload) {
    auto const target = trial.destination(MemoryKind::device, size, 0, device);
    return {trial.payload(trial.memory_kind(), size, host_offset, device), target};
  }
  auto const source = trial.payload(MemoryKind::device, size, 0, device);
  return {source, trial.destination(trial.memory_kind(), size, host_offset, device)};
}

Transfer& transfer_of(Trial& trial) {
  return trial.keep([&] { return Transfer(trial.device().shared_from_this()); }, Trial::Lifetime::run);
}

Operation noting_route(Trial& trial, std::function<Route(Queue&)> copy) {
  trial.keep([&] { return repeat_until_tuned(transfer_of(trial), trial.queue(), copy); });
  return [&trial, copy = std::move(copy), last = std::optional<Route>()](Queue& queue) mutable {
    auto const route = copy(queue);
    if (std::exchange(last, route) == route) return;
    if (route == Route::plain) trial.metric("plain_call", 1);
    if (route == Route::fallback)
      trial.warn("there was no memory or kernel for a faster way, so the driver's call was used");
  };
}

Axis method_axis(std::initializer_list<Method> methods) {
  std::vector<std::string> choices;
  for (auto const method : methods) choices.emplace_back(name_of(method));
  return Axis::choice("method", choices);
}

Method method_of(Trial const& trial) { return parse_name<Method>("method", trial.choice("method")); }

Lane copy_lane(Trial& trial, Method method, Ends ends, std::size_t device) {
  auto const [source, target] = ends;
  // A pageable copy may block until the queue drains, so behind a closed gate it would never return.
  Lane lane{.work = {.bytes = source.size,
                     .depth = trial.number("depth"),
                     .never_blocks = !has_pageable(source, target) && method != Method::map,
                     .inside_device = !source.on_host() && !target.on_host(),
                     .prepares = method == Method::tuned || method == Method::kernel}};
  if (method == Method::tuned) {
    lane.operation = noting_route(trial, [&transfer = transfer_of(trial), ends](Queue& queue) {
      return transfer.copy(queue, ends.source, ends.target);
    });
  } else if (method == Method::kernel) {
    lane.operation = by_kernel(trial.device(device), ends);
  } else if (method == Method::map) {
    lane.operation = by_mapping(trial.device(), ends);
  } else {
    lane.operation = [ends](Queue& queue) { queue.copy(ends.source, ends.target); };
  }
  return lane;
}

Axis depth_axis() { return {.name = "depth", .defaults = "1", .maximum = 65536, .quiet = true}; }

}  // namespace ferry::suites
