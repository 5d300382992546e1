#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ferry/checkup.hpp>

#include "measure/recorder.hpp"

namespace ferry::suites {

/// Every case, with the short survey that the doctor judges.
Group const& checkup();

struct CheckupRequest {
  DeviceChoice devices{};
  Expectations expected{};
  bool whole_machine = false;  ///< a GPU on the bus that is none of `devices` is missing
  /// Selectors of the devices to measure, where other processes measure the rest.
  std::optional<std::vector<std::string>> share{};
};

/// Measures what the doctor judges, and then again whatever one disturbed moment could have spoilt.
void record_checkup(Recorder& recorder, CheckupRequest const& request);

}  // namespace ferry::suites
