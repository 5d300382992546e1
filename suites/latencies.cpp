#include <ferry/suites.hpp>

#include "chase.hpp"
#include "patterns.hpp"

namespace ferry::suites {
namespace {

void launch(Trial& trial) {
  auto const& kernel = trial.device().kernel("empty");
  auto const proof = trial.destination(MemoryKind::device, 8);

  trial.measure({.never_blocks = true, .prepares = true}, [&](Queue& queue) {
    queue.launch(kernel, {}, {proof, std::uint64_t{0}});
  });
  // The timed launches leave no trace, so one more like them does.
  trial.expect([&] {
    auto const value = trial.next_seed() | 1U;
    trial.queue().launch(kernel, {}, {proof, value});
    if (download<std::uint64_t>(trial.queue(), proof).back() != value)
      throw WrongData("wrong data: a launch did not run its kernel");
  });
}

void read(Trial& trial) { measure_chase(trial, trial.memory_kind(), 0); }

}  // namespace

std::vector<Case> latencies() {
  Axis const memory{
      "memory", Axis::Kind::choice, "device,pinned", {"device", "pinned", "registered", "write-combined"}};
  return {
      {.name = "latency:launch", .run = launch, .summary = "An empty kernel, from submission to completion."},
      {.name = "latency:read",
       .run = read,
       .axes = {Axis::bytes("size", "128MiB"), memory},
       .summary = "One load of a kernel that chases pointers, in device memory or in host memory over the link.",
       .clock = Clock::device},
  };
}

}  // namespace ferry::suites
