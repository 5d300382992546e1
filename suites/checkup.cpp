#include <ferry/checkup.hpp>

#include "checkup_steps.hpp"
#include "measure/context.hpp"

namespace ferry {
namespace {

Checkup run_checkup(suites::CheckupRequest const& request, Sampling const& sampling) {
  RunState state{.report = {.context = new_context(sampling)}};
  state.report.context.named_devices = request.devices.named;
  state.report.context.notes = request.devices.notes;
  Recorder recorder(state, sampling);
  suites::record_checkup(recorder, request);
  state.report.complete = true;
  return {state.report, diagnose(state.report, request.expected)};
}

}  // namespace

Checkup check_machine(Expectations const& expected, Sampling const& sampling) {
  suites::CheckupRequest request{.expected = expected, .whole_machine = expected.selectors.empty()};
  try {
    request.devices = choose_devices(backends(), {.devices = expected.selectors, .every_gpu = true});
  } catch (NoDevice const& error) {
    if (!request.whole_machine) throw;
    request.devices.notes = {error.what()};
  }
  return run_checkup(request, sampling);
}

Checkup check_devices(Devices const& devices, Expectations const& expected, Sampling const& sampling) {
  return run_checkup({choice_of(devices), expected}, sampling);
}

}  // namespace ferry
