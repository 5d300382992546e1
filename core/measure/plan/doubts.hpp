#pragma once

#include <string>
#include <vector>

#include <ferry/case.hpp>

namespace ferry {

/// Where a valid selection, spelled as declared, may not do what its user meant.
std::vector<std::string> doubts_about(Group const& group, Selection const& selection);

}  // namespace ferry
