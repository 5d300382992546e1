#pragma once

#include <ferry/case.hpp>

#include "cli/session.hpp"

namespace ferry {

struct Command {
  std::string name;
  std::string summary;
  std::function<int(Invocation const&)> run;
};

/// A whole program whose first argument names a command. Returns the exit code.
int dispatch(Invocation invocation, std::vector<Command> const& commands);

/// Each returns an exit code, or throws what `guarded` turns into one.
int run_command(Invocation const& invocation, Group const& group, std::vector<Backend> const& backends);
int devices_command(Invocation const& invocation, std::vector<Backend> const& backends);
int report_command(Invocation const& invocation);
/// `group` knows the defaults of absent axes.
int compare_command(Invocation const& invocation, Group const& group);
/// Without files it runs the survey of `checkup`.
int doctor_command(Invocation const& invocation, Group const& checkup, std::vector<Backend> const& backends);

}  // namespace ferry
