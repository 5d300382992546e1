#pragma once

#include <memory>
#include <vector>

#include <ferry/run.hpp>

namespace ferry {

/// As `run`, on any number of devices, and with all that a result file holds: the host, the date, and each device's
/// facts as they show under load.
Report record(Group const& group, std::vector<std::shared_ptr<Device>> const& devices, Selection const& selection = {},
              Sampling const& sampling = {});

/// The device's facts, with those that show only under load: its link, throttling and other processes.
DeviceInfo observe(Device& device);

}  // namespace ferry
