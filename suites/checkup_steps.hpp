#pragma once

#include "checkup_plan.hpp"
#include "measure/recorder.hpp"

namespace ferry::suites {

/// Measures what the doctor judges, and then again whatever one disturbed moment could have spoilt. Where a figure
/// stays low, it looks for the cause. Any burn-in comes last.
void record_checkup(Recorder& recorder, CheckupRequest const& request);

}  // namespace ferry::suites
