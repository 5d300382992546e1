#pragma once

#include <ferry/comparison.hpp>

namespace ferry {

struct CompareOptions {
  double threshold = 0.05;  ///< the least change in time that counts
  /// What an absent axis stands for, so that results of other tools and releases find their like. `axis_defaults`
  /// gives those of a group.
  AxisDefaults defaults{};
  /// Only the code is in question, so another device or driver is a change of the machine, and no result.
  bool guards_code = false;
};

/// Says what is faster or slower in B than in A. The comparison points into the sides' reports. Throws UsageError for
/// a side with no run, and where it is not clear which devices to pair.
Comparison compare(Side const& side_a, Side const& side_b, CompareOptions const& options = {});

}  // namespace ferry
