#pragma once

#include "cli/flags.hpp"

// Scripts that teach bash a program's flags and their values.

namespace ferry {

/// For a command, such as "ferry run", it is only a part of its program's script.
std::string bash_completion(Syntax const& syntax);

/// For a program whose first argument is one of `commands`. Each command's own part must come with it.
std::string bash_completion(std::string const& program, std::vector<std::string> const& commands);

}  // namespace ferry
