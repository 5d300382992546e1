#pragma once

#include <map>
#include <string>

namespace ferry {

/// Takes the value of `--label`. Throws UsageError.
void add_label(std::map<std::string, std::string>& labels, std::string const& text);

}  // namespace ferry
