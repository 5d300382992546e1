#pragma once

#include <cstdint>
#include <string_view>

namespace ferry::opencl {

/// Where a runtime departs from what it states.
struct Quirks {
  Quirks(std::string_view platform, std::string_view device)
      : has_calls_of_1_2(platform == "Clover"),
        async_copy_aborts(platform == "Clover"),
        flush_runs_the_queue(platform == "Oclgrind"),
        opening_a_gate_hangs(platform == "Portable Computing Language" && device.starts_with("basic")),
        blocking_ignores_flushed_work(platform == "rusticl"),
        aborts_without_memory(platform == "Portable Computing Language"),
        rects_need_whole_pitches(platform == "NVIDIA CUDA") {}

  /// Mesa's Clover states OpenCL 1.1, but has the later calls that Ferry makes.
  bool has_calls_of_1_2;
  /// With LLVM 15, Clover fails an assertion on any program that has async_work_group_copy.
  bool async_copy_aborts;
  /// Oclgrind's clFlush waits for the queue, so behind a gate it never returns.
  bool flush_runs_the_queue;
  /// PoCL 3.1's basic device, which has no threads, deadlocks in the call that ends a user event.
  bool opening_a_gate_hangs;
  /// In Mesa 22, rusticl's clFinish and blocking calls wait only for work that they flush themselves. Another thread's
  /// flush may take even the last command from them.
  bool blocking_ignores_flushed_work;
  /// PoCL fails an assertion where the host refuses it a buffer, as under `ulimit -v`.
  bool aborts_without_memory;
  /// NVIDIA refuses a rectangle unless the buffer has a whole pitch for each row from the origin's on.
  bool rects_need_whole_pitches;
  /// NVIDIA's clEnqueueFillBuffer counts in 32 bits, and reports no error. No runtime's is used from here on.
  static constexpr std::uint64_t fill_limit = std::uint64_t{1} << 31U;
};

}  // namespace ferry::opencl
