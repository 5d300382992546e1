#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ferry/checkup.hpp>

#include "measure/plan/plan.hpp"

namespace ferry::suites {

struct CheckupRequest {
  DeviceChoice devices{};
  Expectations expected{};
  bool whole_machine = false;  ///< a GPU on the bus that is none of `devices` is missing
  /// Selectors of the devices to measure, where other processes measure the rest.
  std::optional<std::vector<std::string>> share{};
  std::optional<Seconds> burn_in{};
};

/// Making and checking the data is most of the doctor's work, so one that is short of CPU time takes small sizes.
enum class CheckupSizes { usual, small };

std::uint64_t large_size(DeviceInfo const& device, CheckupSizes sizes);
/// The devices that this process measures.
Devices own_share(CheckupRequest const& request);
/// The short survey that the doctor judges.
std::vector<Batch> checkup_plan(CheckupRequest const& request, CheckupSizes sizes);

}  // namespace ferry::suites
