#pragma once

#include <string>

#include "base/clock.hpp"

namespace ferry {

/// Tells standard error how a long run is going: a bar on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  /// Shows it only if enough time has passed.
  void offer(std::size_t done, std::size_t total, std::string const& activity);
  void clear();

 private:
  Instant last_ = steady_now();
  bool drawn_ = false;
};

}  // namespace ferry
