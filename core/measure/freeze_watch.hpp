#pragma once

#include <thread>

#include "measure/recorder.hpp"

namespace ferry {

/// Finds the times in which a run makes no progress, from a thread of its own. They reach the report when it ends.
class FreezeWatch {
 public:
  explicit FreezeWatch(RunState& state);
  FreezeWatch(FreezeWatch const&) = delete;
  ~FreezeWatch();

 private:
  void look();
  /// Whether a wait can be told from work by the CPU time that it takes. A GPU's driver spins while it waits.
  [[nodiscard]] bool waits_idly() const;
  void keep_freeze();

  RunState& state_;
  std::uint64_t beats_;
  Instant last_look_ = steady_now();
  Instant cpu_time_ = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
  Freeze current_;
  std::vector<Freeze> freezes_;
  std::jthread thread_;
};

}  // namespace ferry
