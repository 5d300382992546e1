#include <fmt/format.h>

#include "analysis/doctor/requirements.hpp"
#include "base/strings.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/session.hpp"
#include "device/choice.hpp"
#include "results/dates.hpp"
#include "results/trouble.hpp"
#include "suites/checkup_steps.hpp"
#include "tools/ferry/commands.hpp"
#include "tools/ferry/doctor_options.hpp"

namespace ferry {
namespace {

/// So that the file which holds the verdict gives it again.
void remember(Expectations const& expected, Report& report) {
  report.context.required = requirements_of(expected, report.context.required);
  for (auto& run : report.merged) run.context.required = requirements_of(expected, run.context.required);
}

int judge_files(Arguments const& paths, DoctorOptions& options, std::string const& program) {
  for (auto const& flag : options.for_measuring)
    note(fmt::format("{}: {} has no effect on saved results", program, flag));
  options.expected.selectors = options.run.devices.devices;
  options.withdraw_verdicts(paths, run_has_not_ended);

  Doctor doctor(options.expected);
  std::size_t runs = 0;
  Report last;
  auto const take = [&](std::string const& file, Report run) {
    doctor.add(run, input_name(file), time_of_file(file));
    last = std::move(run);
    ++runs;
  };
  Diagnosis diagnosis;
  try {
    read_inputs(paths, options.outputs, take, options.expected.signs_off() ? Gaps::judged : Gaps::refused);
    diagnosis = doctor.diagnose();
  } catch (Error const& error) {
    options.give_up(paths, error);
    throw;
  }
  remember(options.expected, last);
  return options.deliver(diagnosis, runs == 1 ? &last : nullptr, program);
}

int judge_machine(Invocation const& invocation, DoctorOptions const& options, std::optional<Arguments> const& share) {
  Session session(invocation, options.run, options.outputs, [&](Report const& report, Style const& style) {
    return render(diagnose(report, options.expected), style, &report);
  });
  session.recorder().takes_yardstick = false;
  suites::CheckupRequest request{.expected = options.expected,
                                 .whole_machine = options.run.devices.devices.empty(),
                                 .share = share,
                                 .burn_in = options.burn_in};
  // A driver may crash while it lists its devices, and an earlier verdict must not outlast that.
  session.withdraw_verdicts();
  try {
    request.devices = session.choose_devices();
  } catch (NoDevice const& error) {
    if (!request.whole_machine) {
      session.recorder().edit(
          [&](Report& report) { report.context.trouble = make_trouble(FindingCode::no_gpu, error.what()); });
      session.withdraw_verdicts();
      throw;
    }
    // A machine with none is a case for the doctor, not an error.
    note(invocation.program + ": " + error.what());
  }
  suites::record_checkup(session.recorder(), request);
  if (!session.conclude()) return exit_code::failed;
  return options.exit_code(diagnose(session.report(), options.expected), invocation.program);
}

}  // namespace

int doctor_command(Invocation const& invocation) {
  DoctorOptions options;
  std::optional<Arguments> share;
  Flags const sharing{{"share", "IDS", "measure only these of the devices, as ferry-fleet has each rank do",
                       [&](std::string const& ids) { share = Arguments{ids}; }}};
  auto const paths =
      parse_arguments(invocation.arguments,
                      {invocation.program,
                       "Says whether each GPU gives right data, as fast as it should, and if not, why. Given files or\n"
                       "folders of results (Ferry's, or other tools' output), it judges those instead.",
                       options.flags() + options.outputs.flags() + sharing, "[FILE...]"});
  if (!paths) return exit_code::ok;
  if (paths->empty()) select_backends(backends(), options.run.devices.backend);  // refuses a mistyped one
  options.prepare(*paths);
  return paths->empty() ? judge_machine(invocation, options, share) : judge_files(*paths, options, invocation.program);
}

}  // namespace ferry
