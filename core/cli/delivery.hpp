#pragma once

#include <functional>
#include <future>
#include <string>
#include <vector>

#include <ferry/units.hpp>

namespace ferry {

/// Writes that are under way, each on a thread of its own, so that one that stalls holds up no other. Its destructor
/// waits for them.
class Delivery {
 public:
  /// An Error from `write` is reported on standard error.
  void start(std::string name, std::function<void()> write);

  /// Returns whether all worked.
  [[nodiscard]] bool wait() const;
  /// The names of those that take longer.
  [[nodiscard]] std::vector<std::string> unfinished_after(Seconds limit) const;

 private:
  struct Write {
    std::string name;
    std::shared_future<bool> worked;
  };

  std::vector<Write> writes_;
};

}  // namespace ferry
