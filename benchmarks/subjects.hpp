#pragma once

#include <ferry/results.hpp>

#include "cli/session.hpp"
#include "report/drawing/document.hpp"

namespace ferry::bench {

struct Setup {
  std::shared_ptr<Device> device;
  std::size_t rounds = 11;
  Arguments operands{};
};

/// Of the first result. Throws Error if it has none.
double median_time(std::vector<Result> const& results);

/// Ferry's figures beside bare API loops.
doc::Table overhead(Setup const& setup);
/// The runner on a device that does nothing.
doc::Table runner_cost(Setup const& setup);
/// Ferry's figures and running time beside those of the nvbandwidth that the operand names.
doc::Table nvbandwidth(Setup const& setup);
/// A wide texture copy at each offset, beside the driver's aligned copy.
doc::Table texture(Setup const& setup);
/// Transfer beside the driver, at the shapes that it is for.
doc::Table transfer(Setup const& setup);
/// The same at every size, for what Transfer may lose.
doc::Table transfer_sizes(Setup const& setup);
/// For each line of standard input, such as "upload", prints the nanoseconds of such a Transfer of 256 MiB.
doc::Table pageable_on_request(Setup const& setup);
/// Transfer on data as programs have it, beside the nearest thing that is known to be fast. Operands choose the groups.
doc::Table workloads(Setup const& setup);
/// Asynchronous copies beside compute, and beside each other.
doc::Table overlap(Setup const& setup);
/// The cost model's error and what it takes to get.
doc::Table cost(Setup const& setup);
/// The offload model beside compute:mixed, end to end and on the host's CPU device.
doc::Table offload(Setup const& setup);
/// The doctor's tests of memory beside memory:triad. Each operand is another tester's command, which is timed once.
doc::Table sweeps(Setup const& setup);
/// `ferry run`, where upload:aligned moves more than it states, by the first argument in percent.
int run_burdened(Invocation invocation);
/// Staged copies under each operand's changes to the tuning, such as "threads=8,share=64K".
doc::Table tuning(Setup const& setup);

}  // namespace ferry::bench
