#include <ferry/suites.hpp>

#include "cli/commands.hpp"
#include "tools/ferry/commands.hpp"

int main(int argc, char** argv) {
  using namespace ferry;
  auto const run = [](Invocation const& call) { return run_command(call, suites::everything()); };
  return dispatch(invocation_of("ferry", argc, argv),
                  {{"devices", "every device of every backend, and why a backend has none", devices_command},
                   {"run", "any cases; by default a survey of one device", run},
                   {"report", "saved results as a table, a page or another format", report_command},
                   {"compare", "two runs, devices or vendors", compare_command},
                   {"history", "figures over time, and the run at which each changed", history_command},
                   {"doctor", "is this normal, and if not, why", doctor_command},
                   {"trace", "the slow copies in your own program, and what each costs", trace_command},
                   {"boost", "runs your program with its slow copies rerouted", boost_command}});
}
