#include <ferry/suites.hpp>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace ferry;
  return dispatch(invocation_of("ferry", argc, argv),
                  {{"devices", "every device of every backend, and why a backend has none",
                    [](Invocation const& call) { return devices_command(call, backends()); }},
                   {"run", "any cases; by default a survey of one device",
                    [](Invocation const& call) { return run_command(call, suites::everything(), backends()); }},
                   {"report", "saved results as a table, a page or another format", report_command},
                   {"compare", "two runs, devices or vendors",
                    [](Invocation const& call) { return compare_command(call, suites::everything()); }},
                   {"doctor", "is this normal, and if not, why",
                    [](Invocation const& call) { return doctor_command(call, suites::checkup(), backends()); }}});
}
