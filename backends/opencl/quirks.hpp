#pragma once

#include <string_view>

namespace ferry::opencl {

/// Where a runtime departs from what it states.
struct Quirks {
  explicit Quirks(std::string_view platform)
      : has_calls_of_1_2(platform == "Clover"), flush_runs_the_queue(platform == "Oclgrind") {}

  /// Mesa's Clover states OpenCL 1.1, but has the later calls that Ferry makes.
  bool has_calls_of_1_2;
  /// Oclgrind's clFlush waits for the queue, so behind a gate it never returns.
  bool flush_runs_the_queue;
};

}  // namespace ferry::opencl
