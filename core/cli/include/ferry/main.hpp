#pragma once

#include <ferry/case.hpp>

namespace ferry {

/// A whole benchmark program: reads the flags, runs the group's cases, prints and saves the results, and returns the
/// exit code. Alone in the library it prints and takes over signals, and on a signal or a time-out it ends the process.
/// Call it before starting any thread.
int run_main(int argc, char const* const* argv, Group const& group);

}  // namespace ferry
