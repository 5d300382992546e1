#pragma once

#include "subjects.hpp"
#include "tuned.hpp"

namespace ferry::bench {

/// Some work, which is complete once the comparison's queue has finished.
struct Side {
  std::string name;
  std::function<void()> work;
};

/// A table of Transfer's time and CPU time beside those of baselines.
class Comparison {
 public:
  explicit Comparison(Setup const& setup) : setup(setup) {}

  /// Makes `transfer` anew, as in a program that has only this work, and lets it tune itself to all the sides.
  void add(std::uint64_t bytes, Side const& ours, std::vector<Side> const& baselines);

  Setup const& setup;
  Device& device = *setup.device;
  std::unique_ptr<Queue> queue = device.make_queue();
  Transfer transfer{setup.device};
  doc::Table table{{{"work"}, {"time"}, {"GB/s"}, {"CPU time"}, {"Transfer's speed over it"}, {"tuning lost"}}};
};

}  // namespace ferry::bench
