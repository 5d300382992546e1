#pragma once

#include <string_view>

namespace ferry {

/// Tells the process that made it from that process's children, where threads and a driver's state are gone.
class ProcessMark {
 public:
  ProcessMark();

  [[nodiscard]] bool forked() const;
  /// Throws UsageError in a child. `event` says what happened before the fork.
  void refuse_if_forked(std::string_view event) const;

 private:
  unsigned forks_;
};

}  // namespace ferry
