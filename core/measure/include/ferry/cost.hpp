#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <ferry/results.hpp>

namespace ferry {

/// Host time from submission to completion.
struct CopyTime {
  Nanoseconds typical;           ///< the median
  Interval<Nanoseconds> spread;  ///< the middle half of the samples
};

struct CopyTimes {
  CopyTime upload;
  CopyTime download;
};

/// Measures warmed-up copies of `bytes`, on a queue and in memory of its own. Throws UsageError for no bytes or device
/// memory, Unsupported or OutOfMemory for what the device can't do, and Error if a copy fails.
CopyTimes measure_copy(std::shared_ptr<Device> const& device, std::uint64_t bytes,
                       MemoryKind kind = MemoryKind::pinned);

/// Predicts what a plain copy takes: on a line between the two nearest measured sizes, and beyond the largest on the
/// line through it and the smallest. Any thread may ask.
class CostModel {
 public:
  /// Measures each kind of host memory that the device has. Throws as `measure_copy` does.
  static CostModel calibrate(std::shared_ptr<Device> const& device);
  /// From the aligned copies in results, such as `read_report` gives. `device` is as `--device` reads it, and may be
  /// left out where they are of one device. Throws UsageError unless some copy has two sizes.
  static CostModel from(Report const& report, std::string const& device = {});

  /// Throws Unsupported for a direction and kind that were not measured.
  [[nodiscard]] Nanoseconds predict(Direction direction, std::uint64_t bytes,
                                    MemoryKind kind = MemoryKind::pinned) const;

 private:
  CostModel() = default;

  std::map<std::pair<Direction, MemoryKind>, std::map<std::uint64_t, Nanoseconds>> curves_;
};

}  // namespace ferry
