#pragma once

#include <string>

#include "base/clock.hpp"

namespace ferry {

/// Tells standard error how a long run is going: a bar on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  /// Shows it only if enough time has passed.
  void offer(double share, std::string const& activity);
  void clear();

 private:
  Instant started_ = steady_now();
  Instant last_ = started_;
  bool drawn_ = false;
};

}  // namespace ferry
