#include "checkup_steps.hpp"

#include <algorithm>
#include <array>

#include "analysis/causes/explain.hpp"
#include "analysis/doctor/checks.hpp"
#include "analysis/doctor/requirements.hpp"
#include "analysis/figures/figures.hpp"
#include "device/identity.hpp"
#include "experiments.hpp"
#include "measure/topology/background.hpp"
#include "measure/topology/observe.hpp"
#include "measure/topology/sysfs.hpp"
#include "self_test.hpp"
#include "suites/burn_in/burn_in.hpp"

namespace ferry::suites {
namespace {

bool is_starved() {
  auto const gets_little = [] { return measure_cpu_share(Seconds(0.03)) < threshold::starved; };
  bool const at_first = gets_little();
  return at_first && gets_little();
}

/// Whether the finding rests on that result, and one disturbed moment could have caused it.
bool may_be_chance(Finding const& finding, JudgedDevice const& device, Result const& result) {
  for (auto const& reading : device.readings) {
    auto const& rule = figure_rule(reading.figure);
    bool const is_outlier = finding.code == FindingCode::outlier && reading.slow;
    bool const is_below_peak = rule.model && rule.model->finding == finding.code;
    if ((is_outlier || is_below_peak) && rule.is_judged_by(result)) return true;
  }
  using enum FindingCode;
  switch (finding.code) {
    case below_ceiling:
    case above_ceiling:
    case below_minimum:
    case slow_copy:
    case noisy:
      return check::shows_link(result);
    case slow_duplex:
      return is_kind(result, CaseKind::duplex);
    case slow_peer:
      return is_kind(result, CaseKind::peer_copy);
    case misaligned:
      return is_kind(result, CaseKind::host_copy) && is_large(result);
    default:
      return false;
  }
}

std::set<std::size_t> doubtful_readings(Report const& report, Expectations const& expected) {
  std::set<std::size_t> places;
  auto const diagnosis = diagnose(report, expected);
  for (auto const& finding : diagnosis.findings) {
    auto const judged = std::ranges::find(diagnosis.devices, finding.device, &JudgedDevice::id);
    if (finding.severity == Severity::info || judged == diagnosis.devices.end()) continue;
    auto const* const blamed = find_device(report, finding.device);
    for (std::size_t i = 0; blamed != nullptr && i < report.results.size(); ++i) {
      auto const& result = report.results[i];
      auto const* const device = find_device(report, result.device);
      bool const involved = result.peer == blamed->id || (device != nullptr && same_hardware(*device, *blamed));
      // A second measurement would take the stall off the record.
      if (involved && may_be_chance(finding, *judged, result) && !check::has_stalled(result)) places.insert(i);
    }
  }
  return places;
}

/// What went on around the checkup.
struct Surroundings {
  bool starved = false;
  bool busy_host = false;
};

bool could_be_faster(JudgedDevice const& device) {
  return std::ranges::any_of(std::array{Direction::upload, Direction::download}, [&](Direction direction) {
    auto const* const reading = device.find(name_of(direction));
    return reading != nullptr && reading->value < threshold::lowered * device.ceiling_gb_per_s.value_or(0);
  });
}

bool needs_investigating(DeviceInfo const& device, Diagnosis const& diagnosis, Surroundings around) {
  auto const judged = std::ranges::find(diagnosis.devices, device.id, &JudgedDevice::id);
  if (judged == diagnosis.devices.end() || judged->readings.empty()) return false;
  auto const has_finding = [&](auto is_wanted) {
    return std::ranges::any_of(diagnosis.findings,
                               [&](Finding const& each) { return each.device == device.id && is_wanted(each); });
  };
  // A device that gives wrong data has its answer.
  if (has_finding([](Finding const& each) { return each.code == FindingCode::case_failed; })) return false;
  // A CPU device is as noisy as its host, and only a user's minimum says that it is slow.
  if (device.kind == DeviceKind::cpu) {
    return has_finding([](Finding const& each) { return each.code == FindingCode::below_minimum; });
  }
  return has_finding(cause::asks_why) || around.starved || (around.busy_host && could_be_faster(*judged));
}

void find_causes(Recorder& recorder, CheckupRequest const& request, Surroundings around) {
  auto const diagnosis = diagnose(recorder.report(), request.expected);
  for (auto const& device : own_share(request)) {
    auto const& facts = device->info();
    if (!needs_investigating(facts, diagnosis, around)) continue;
    auto const measured = filter(results_with(recorder.report(), Status::ok),
                                 [&](Result const& result) { return result.device == facts.id; });
    auto const size = large_size(facts, around.starved ? CheckupSizes::small : CheckupSizes::usual);
    investigate(recorder, device, size, cause::direction_in_question(measured, request.expected));
  }
}

void measure_and_test(Recorder& recorder, CheckupRequest const& request) {
  CpuWatch const cpus;
  bool const starved = is_starved();
  auto plan = checkup_plan(request, starved ? CheckupSizes::small : CheckupSizes::usual);
  auto const watch = recorder.watch_for_freezes();
  recorder.measure(std::move(plan));
  auto const doubtful = doubtful_readings(recorder.report(), request.expected);
  recorder.measure_again({doubtful.begin(), doubtful.end()});

  find_causes(recorder, request, {starved, cpus.others_cpus().value_or(0) >= threshold::busy_cpus});
  // It is last, since it leaves a GPU at its power limit.
  for (auto const& device : own_share(request)) self_test(recorder, *device);
}

}  // namespace

void record_checkup(Recorder& recorder, CheckupRequest const& request) {
  recorder.edit([&](Report& report) {
    report.context.survey = true;
    report.context.share = request.share.has_value();
    report.context.required = requirements_of(request.expected);
    for (auto const& device : request.devices.measured) report.devices.push_back(device->info());
    if (request.whole_machine) report.context.unseen_gpus = unseen_gpus(sysfs::gpus(), report.devices);
  });
  measure_and_test(recorder, request);
  if (request.burn_in) burn_in(recorder, own_share(request), *request.burn_in);
}

}  // namespace ferry::suites
