#pragma once

#include "results/trace.hpp"

namespace ferry {

struct TimedCopy {
  std::size_t site = 0;  ///< its place in the timeline's sites
  std::int32_t process = 0;
  std::uint64_t bytes = 0;
  Nanoseconds start{};  ///< since the program started
  Nanoseconds duration{};
};

struct CopyTimeline {
  std::vector<CopySite> sites{};
  std::vector<TimedCopy> copies{};
  std::uint64_t left_out = 0;
};

/// In the Trace Event format, which Perfetto opens.
std::string render_timeline(CopyTimeline timeline);

}  // namespace ferry
