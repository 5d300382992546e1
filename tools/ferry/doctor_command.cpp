#include <algorithm>
#include <functional>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "base/strings.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "device/identity.hpp"
#include "measure/topology/observe.hpp"
#include "measure/topology/sysfs.hpp"
#include "tools/ferry/doctor_options.hpp"

namespace ferry {
namespace {

Diagnosis diagnose(Report const& report, Expectations const& expected) {
  Doctor doctor(expected);
  doctor.add(report);
  return doctor.diagnose();
}

int judge_files(Arguments const& paths, DoctorOptions& options, std::string const& program) {
  for (auto const& flag : options.for_measuring)
    note(fmt::format("{}: {} has no effect on saved results", program, flag));
  auto& named = options.expected.named_devices;
  named = options.run.devices.selectors();
  if (std::ranges::count(named, "all", lower) != 0) named.clear();

  Doctor doctor(options.expected);
  auto unmatched = named;
  std::set<std::string> choices;
  std::size_t runs = 0;
  Report last;
  read_inputs(paths, options.outputs, [&](std::string const& file, Report run) {
    for (auto const& device : run.devices) {
      std::erase_if(unmatched, std::bind_front(answers_to, std::cref(device)));
      choices.insert(device.id + "  " + device.name);
    }
    doctor.add(run, file == "-" ? "standard input" : file);
    last = std::move(run);
    ++runs;
  });
  // Where no run has a device at all, the findings say why.
  if (!unmatched.empty() && !choices.empty()) {
    throw NoDevice(
        fmt::format("no saved device matches '{}'; choose from:\n{}", unmatched[0], fmt::join(choices, "\n")));
  }
  return options.deliver(doctor.diagnose(), runs == 1 ? &last : nullptr, program);
}

/// The readings behind each finding that one disturbed moment could have caused.
std::set<std::size_t> suspects(Report const& report, Expectations const& expected) {
  std::set<std::size_t> places;
  for (auto const& finding : diagnose(report, expected).findings) {
    if (!std::set<std::string>{"below-ceiling", "above-ceiling", "below-minimum", "noisy", "outlier"}.contains(
            finding.code))
      continue;
    for (std::size_t i = 0; i < report.results.size(); ++i) {
      auto const& result = report.results[i];
      bool const judged = check::shows_link(result) || result.name == "device:copy";
      if (result.device == finding.device && judged) places.insert(i);
    }
  }
  return places;
}

/// Lists the devices in the report. A machine with none is a case for the doctor, not an error.
DeviceChoice find_patients(Session& session, DeviceRequest const& request, std::string const& program) {
  DeviceChoice choice;
  try {
    choice = session.choose_devices();
  } catch (NoDevice const& error) {
    if (!request.devices.empty()) throw;
    note(program + ": " + error.what());
  }
  session.edit([&](Report& report) {
    for (auto const& device : choice.measured) report.devices.push_back(device->info());
    if (request.devices.empty()) report.context.unseen_gpus = unseen_gpus(sysfs::gpus(), report.devices);
  });
  return choice;
}

}  // namespace

int doctor_command(Invocation const& invocation, Group const& checkup, std::vector<Backend> const& backends) {
  DoctorOptions options;
  std::optional<Arguments> share;
  Flags const sharing{{"share", "IDS", "measure only these of the devices, as ferry-fleet has each rank do",
                       [&](std::string const& ids) { share = split(ids, ','); }}};
  auto const paths = parse_arguments(
      invocation.arguments,
      {invocation.program,
       "Says whether each GPU moves data as fast as it should, and if not, why. Given files or folders of\n"
       "results (Ferry's, nvbandwidth's or bandwidthTest's), it judges those instead.",
       options.flags() + options.outputs.flags() + sharing, "[FILE...]"});
  if (!paths) return exit_code::ok;
  if (!paths->empty()) return judge_files(*paths, options, invocation.program);

  Session session(invocation, options.run, options.outputs, backends, [&](Report const& report, Style const& style) {
    return render(diagnose(report, options.expected), &report, style);
  });
  session.edit([](Report& report) { report.context.survey = true; });
  auto plan = make_plan(checkup, {}, find_patients(session, options.run.devices, invocation.program));
  std::erase_if(plan, [&](Batch const& batch) {
    auto const& devices = batch.front().devices;
    return (batch.front().test->reach == Reach::all_devices && devices.size() == 1) ||
           (share && std::ranges::count(*share, devices.front()->info().id) == 0);
  });
  session.measure(std::move(plan));
  session.measure_again(suspects(session.report(), options.expected));
  if (!session.conclude()) return exit_code::failed;
  return options.exit_code(diagnose(session.report(), options.expected), invocation.program);
}

}  // namespace ferry
