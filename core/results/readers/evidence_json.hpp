#pragma once

#include <ferry/results.hpp>

#include "results/readers/node.hpp"

/// What a result file holds for the doctor, beside the results.
namespace ferry {

HardwareReadings read_hardware(Node const& node);
Background read_background(Node const& node);
BurnIn read_burn_in(Node const& node);

}  // namespace ferry
