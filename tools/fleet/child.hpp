#pragma once

#include <ferry/results.hpp>

#include "cli/flags.hpp"

namespace ferry::fleet {

/// As the first argument, it makes this program the doctor of one node, without MPI.
inline constexpr std::string_view child_word = "node";

/// How a rank has its node examined.
struct Examination {
  Arguments flags{};
  Seconds deadline{};
  /// Now and then, with what the child has finished so far.
  std::function<void(Report)> unfinished = [](Report const&) {};
};

/// Runs the doctor in a process of its own, and returns what it finished. A crash, a hang or a missed deadline is in
/// the report's `trouble`, and nothing throws.
Report examine_in_child(Examination const& examination);

}  // namespace ferry::fleet
