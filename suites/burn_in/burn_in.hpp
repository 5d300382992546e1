#pragma once

#include "measure/recorder.hpp"

namespace ferry::suites {

/// Loads link, memory and arithmetic on all these devices at once, and keeps the report's `burn_ins` up to date.
void burn_in(Recorder& recorder, Devices const& devices, Seconds duration);

}  // namespace ferry::suites
