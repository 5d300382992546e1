#pragma once

#include <ferry/units.hpp>

namespace ferry::suites {

/// When all of a burn-in's loads rest together, so that they then step from idle to full load at once.
class Steps {
 public:
  explicit Steps(Seconds duration) : duration_(duration) {}

  /// Both take the time since the burn-in's start. This one is `elapsed` itself where there is no rest.
  [[nodiscard]] Seconds end_of_rest(Seconds elapsed) const;
  [[nodiscard]] Seconds rest_until(Seconds elapsed) const;

 private:
  /// In that series of steps.
  [[nodiscard]] int rests_in(double series) const;

  Seconds duration_;
};

}  // namespace ferry::suites
