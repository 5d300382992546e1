#include <fmt/format.h>

#include "base/copy_kinds.hpp"
#include "base/strings.hpp"
#include "cli/console.hpp"
#include "common/boost_counts.hpp"
#include "common/shared_memory.hpp"
#include "tools/ferry/commands.hpp"
#include "tools/ferry/watching/ledger_reader.hpp"
#include "tools/ferry/watching/program.hpp"

namespace ferry {
namespace {

/// Why it took over no more, a sentence each.
std::vector<std::string> limits_of(trace::BoostCounts const& counts) {
  std::vector<std::string> limits;
  if (counts.cuda_unreached) {
    limits.emplace_back(
        "a process could not be reached: it used CUDA without the LD_AUDIT that Ferry sets, or this Ferry was built "
        "without CUDA");
  }
  if (counts.opencl_unreached) {
    limits.push_back(
        fmt::format("a process could not be reached: its OpenCL calls went past Ferry's layer. {}", no_layers_advice));
  }
  if (counts.no_gain)
    limits.emplace_back("Transfer is no faster on this device, or with one CPU; --force uses it all the same");
  if (limits.empty() && !counts.reached) limits.emplace_back("no process was seen to use CUDA or OpenCL");
  return limits;
}

std::string tally_of(trace::BoostCounts const& counts) {
  auto text = fmt::format("took over {}", counted(counts.copies, "copy", "copies"));
  if (counts.copies != 0) text += fmt::format(" ({})", format_rough_size(counts.bytes));
  if (counts.declined != 0) {
    text += fmt::format(", and left {} to the driver, being in doubt", counted(counts.declined, "large pageable one"));
  }
  bool const met_none = counts.reached && counts.copies == 0 && counts.declined == 0 && !counts.no_gain;
  if (met_none) text += fmt::format(": it met none that is pageable and {} or more", format_size(boosted_from));
  return text;
}

}  // namespace

int boost_command(Invocation const& invocation) {
  bool force = false;
  auto const command = parse_program(
      invocation.arguments,
      {invocation.program,
       "Runs a program unchanged, and sends its large copies of pageable memory through Ferry's Transfer.\n"
       "It ends with a line on standard error, and the exit code is the program's.",
       {{"force", "", "also on a device where that is no faster, such as a CPU; for tests",
         [&](auto const&) { force = true; }}},
       "-- PROGRAM [ARGUMENT...]"});
  if (!command) return exit_code::ok;
  if (std::getenv(trace::BoostCounts::variable) != nullptr) throw UsageError("this is already under `ferry boost`");

  trace::SharedMemory const shared(sizeof(trace::BoostCounts));
  auto& counts = *static_cast<trace::BoostCounts*>(shared.data());
  counts.force = force;
  Injection injection("libferry_boost.so");
#ifdef FERRY_WITH_AUDITOR
  injection.audit_with("libferry_audit.so");
#endif
  injection.set(trace::BoostCounts::variable, shared.address());

  auto const say = [&](std::string const& text) { note(fmt::format("{}: {}", invocation.program, text)); };
  try {
    auto child = start_program(*command, injection);
    auto const end = child.wait();
    if (!child.wait_for_descendants(time_for_descendants))
      say("the program left processes running, whose later copies are not counted");
    stop_standing_in();
    for (auto const& limit : limits_of(counts)) say(limit);
    say(tally_of(counts));
    return end_as(end);
  } catch (NotStarted const& error) {
    say(error.what());
    return error.code();
  }
}

}  // namespace ferry
