#include <algorithm>

#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "base/arithmetic.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/streaming.hpp"
#include "base/workers.hpp"

namespace ferry::suites {
namespace {

void copy_on_host(Trial& trial) {
  auto const size = trial.number("size");
  auto const threads = static_cast<unsigned>(trial.number("threads"));
  // Threads take turns at shares, so that one that has lost its CPU holds up little.
  auto const share = std::min(MiB, round_up(divide_up(size, threads), 4 * KiB));
  if (threads > usable_cpus()) trial.warn(fmt::format("this process may use only {} CPUs", usable_cpus()));
  auto const source = trial.payload(MemoryKind::pageable, size);
  auto const target = trial.destination(MemoryKind::pageable, size);
  auto& workers = trial.keep([] { return Workers(); });

  trial.measure({.bytes = size, .prepares = true}, [&](Queue&) {
    workers.for_each(threads, divide_up(size, share), [&](std::uint64_t index) {
      auto const start = index * share;
      streaming_copy(target.data() + start, source.data() + start, std::min(share, size - start));
    });
  });
  trial.expect_equal(source, target);
}

}  // namespace

std::vector<Case> host_memory() {
  return {{.name = "host:copy",
           .run = copy_on_host,
           .axes = {Axis::bytes("size", "256MiB"), {.name = "threads", .defaults = "1,4", .maximum = 1024}},
           .summary = "The host's own memory: a copy by the CPU, with stores that bypass its cache."}};
}

}  // namespace ferry::suites
