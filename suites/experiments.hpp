#pragma once

#include <ferry/results.hpp>

#include "measure/recorder.hpp"

namespace ferry::suites {

/// Runs the experiments that tell apart why a device's figures are low, and adds them to the report. `size` is that of
/// a large copy.
void investigate(Recorder& recorder, std::shared_ptr<Device> const& device, std::uint64_t size, Direction slower);

}  // namespace ferry::suites
