#pragma once

#include <string>

#include <ferry/case.hpp>

#include "cli/flags.hpp"

namespace ferry {

/// For `--help`: each axis that a user can set, by its own flag or by `--axis`. Empty if there is none.
std::string help_on_axes(Group const& group, Flags const& flags);

/// The same flags, with the group's cases and their axes' values as the choices that a shell offers.
Flags offering_cases(Group const& group, Flags flags);

}  // namespace ferry
