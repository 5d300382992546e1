#pragma once

#include "cli/flags.hpp"

namespace ferry {

/// What `--help` says, in man's format. `related` names the other programs or commands that have a page.
std::string man_page(Syntax const& syntax, std::vector<std::string> const& related = {});

}  // namespace ferry
