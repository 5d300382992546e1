#pragma once

#include <chrono>

#include <ferry/results.hpp>

namespace ferry {

/// The most that two OpenCL markers are taken to add to a time. NVIDIA's add about 17 µs.
inline constexpr std::chrono::microseconds longest_marker_cost(50);

/// As all of OpenCL's device times are in files of Ferry 0.1. CUDA's events cost too little to matter, and other
/// tools time their commands in their own way.
inline bool is_by_markers(Result const& result, DeviceInfo const& device) {
  return device.backend == "opencl" && result.clock == Clock::device && !result.by_commands && !result.imported;
}

}  // namespace ferry
