#pragma once

#include <ferry/case.hpp>

#include "cli/invocation.hpp"

namespace ferry {

struct Command {
  std::string name;
  std::string summary;
  std::function<int(Invocation const&)> run;
};

/// A program whose first argument names a command.
struct Menu {
  /// What people come to do, with which the help opens.
  struct Job {
    std::string name;
    std::string example;
  };

  std::string summary;
  std::vector<Job> jobs{};
  std::vector<Command> commands{};
};

/// Runs the whole program, and returns its exit code.
int dispatch(Invocation invocation, Menu const& menu);

/// The flags of `run_main`. Returns an exit code, or throws what `guarded` turns into one.
int run_command(Invocation const& invocation, Group const& group);

}  // namespace ferry
