#include <algorithm>

#include <fmt/format.h>

#include "base/strings.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "measure/context.hpp"
#include "report/names.hpp"

namespace ferry {

int dispatch(Invocation invocation, std::vector<Command> const& commands) {
  auto const name = invocation.arguments.empty() ? "" : lower(invocation.arguments.front());
  if (auto const command = std::ranges::find(commands, name, &Command::name); command != commands.end()) {
    invocation.program += ' ' + name;
    invocation.arguments.erase(invocation.arguments.begin());
    return guarded(invocation.program, [&] { return command->run(invocation); });
  }

  return guarded(invocation.program, [&] {
    auto help = fmt::format("Usage: {} COMMAND [flags]\n\n", invocation.program);
    std::vector<std::string> names;
    for (auto const& command : commands)
      help += fmt::format("  {:9}{}\n", names.emplace_back(command.name), command.summary);
    help += fmt::format("\n`{} COMMAND --help` gives a command's flags.\n", invocation.program);
    if (name == "--version") {
      print(fmt::format("{} (Ferry) {}\n", invocation.program, version()));
    } else if (name == "--help" || name == "-h" || name == "help") {
      print(help);
    } else if (name.empty()) {
      throw UsageError("a command is needed\n" + help);
    } else {
      refuse_choice("command", invocation.arguments.front(), names);
    }
    return exit_code::ok;
  });
}

}  // namespace ferry
