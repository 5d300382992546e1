#pragma once

#include <ferry/case.hpp>

#include "cli/invocation.hpp"

namespace ferry {

struct Command {
  std::string name;
  std::string summary;
  std::function<int(Invocation const&)> run;
};

/// A whole program whose first argument names a command. Returns the exit code.
int dispatch(Invocation invocation, std::vector<Command> const& commands);

/// The flags of `run_main`. Returns an exit code, or throws what `guarded` turns into one.
int run_command(Invocation const& invocation, Group const& group);

}  // namespace ferry
