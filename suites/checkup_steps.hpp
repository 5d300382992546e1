#pragma once

#include "checkup_plan.hpp"
#include "measure/recorder.hpp"

namespace ferry::suites {

/// Measures what the doctor judges, and then again whatever one disturbed moment could have spoilt. Where a figure
/// stays low, it looks for the cause. Then come the self-test, and any burn-in.
void record_checkup(Recorder& recorder, CheckupRequest const& request);

/// For the devices that `check_machine` measures.
CheckupRequest request_for_machine(Expectations const& expected, std::string const& backend = "auto");
/// Measures, and judges.
Checkup run_checkup(CheckupRequest const& request, Sampling const& sampling, Recorder::Listener listener = {});

}  // namespace ferry::suites
