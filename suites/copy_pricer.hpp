#pragma once

#include <map>

#include <ferry/suites.hpp>

#include "analysis/trace/prices.hpp"

namespace ferry::suites {

/// Measures the copies that a trace's findings ask about, on a device of the traced model.
class CopyPricer {
 public:
  static bool can_measure(PriceQuery const& query);
  /// Throws Error.
  Nanoseconds measure(PriceQuery query);

 private:
  std::shared_ptr<Device> device_like(TracedDevice const& traced);

  Group cases_ = everything();
  std::map<std::string, std::vector<std::shared_ptr<Device>>> devices_;  ///< by backend
  std::map<PriceQuery, Nanoseconds> times_;
};

}  // namespace ferry::suites
