#pragma once

#include <atomic>
#include <cstdint>

namespace ferry::trace {

/// What the processes of a boosted program tell Ferry, in shared memory.
struct BoostCounts {
  static constexpr char const* variable = "FERRY_BOOST_COUNTS";

  bool force;  ///< set before the program starts

  std::atomic<std::uint64_t> copies;  ///< that Transfer made
  std::atomic<std::uint64_t> bytes;
  std::atomic<std::uint64_t> declined;  ///< large pageable copies that the driver got all the same

  std::atomic<bool> reached;           ///< a process used CUDA or OpenCL within reach
  std::atomic<bool> no_gain;           ///< a large pageable copy was on a device where Transfer is no faster
  std::atomic<bool> cuda_unreached;    ///< a process used CUDA without the auditor
  std::atomic<bool> opencl_unreached;  ///< a process used OpenCL past the layer
};

}  // namespace ferry::trace
