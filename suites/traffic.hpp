#pragma once

#include "methods.hpp"

namespace ferry::suites {

/// Lanes that run together, and are all checked.
class Traffic {
 public:
  explicit Traffic(Trial& trial) : trial_(trial) {}

  /// `payload` is what the target must hold in the end.
  void add(std::string name, std::size_t device, Lane lane, View payload, View target) {
    lane.name = std::move(name);
    lane.device = device;
    lanes_.push_back(std::move(lane));
    checks_.push_back({payload, target});
  }

  void measure() {
    trial_.measure(lanes_);
    for (auto const& ends : checks_) trial_.expect_equal(ends.source, ends.target);
  }

 private:
  Trial& trial_;
  std::vector<Lane> lanes_;
  std::vector<Ends> checks_;
};

}  // namespace ferry::suites
