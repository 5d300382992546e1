#include <ferry/checkup.hpp>

#include "checkup_steps.hpp"
#include "measure/context.hpp"

namespace ferry {

suites::CheckupRequest suites::request_for_machine(Expectations const& expected, std::string const& backend) {
  CheckupRequest request{.expected = expected, .whole_machine = expected.selectors.empty()};
  try {
    request.devices =
        choose_devices(backends(), {.backend = backend, .devices = expected.selectors, .every_gpu = true});
  } catch (NoDevice const& error) {
    if (!request.whole_machine) throw;
    request.devices.notes = {error.what()};
  }
  return request;
}

Checkup suites::run_checkup(CheckupRequest const& request, Sampling const& sampling, Recorder::Listener listener) {
  auto context = new_context(sampling);
  context.named_devices = request.devices.named;
  context.notes = request.devices.notes;
  auto const report = record_report(std::move(context), sampling, std::move(listener),
                                    [&](Recorder& recorder) { record_checkup(recorder, request); });
  return {report, diagnose(report, request.expected)};
}

Checkup check_machine(Expectations const& expected, Sampling const& sampling) {
  return suites::run_checkup(suites::request_for_machine(expected), sampling);
}

Checkup check_devices(Devices const& devices, Expectations const& expected, Sampling const& sampling) {
  return suites::run_checkup({choice_of(devices), expected}, sampling);
}

}  // namespace ferry
